/**
 * The results of FT.AGGREGATE WITHCURSOR that are still to be read. They are all worked out by the first command, so a
 * reader gets each row once, as it was then, whatever is written meanwhile. They count in `used_memory`.
 */
import type { Engine } from '../../../engine/engine.ts';
import { searchError } from '../errors.ts';
import { Catalog } from '../indexes/catalog.ts';
import type { SearchIndex } from '../indexes/search-index.ts';
import { setting } from '../options.lazy.ts';
import { bytesOf, type Value } from './values.ts';

/** A finished row: names and values in turn. */
export type Cells = readonly Value[];

export interface Cursor {
  readonly index: SearchIndex;
  readonly rows: readonly Cells[];
  readonly isExpanded: boolean;
  readonly maxIdleMs: number;
  /** The rows of one read. */
  count: number;
  position: number;
}

const CURSOR_BYTES = 256;

export class Cursors {
  private readonly open = new Map<number, { readonly cursor: Cursor; readonly bytes: number; readAt: number }>();

  constructor(private readonly engine: Engine) {
    engine.service(Catalog).dropped.on((index) => {
      for (const [id, { cursor }] of this.open) if (cursor.index === index) this.close(id);
    });
  }

  get size(): number {
    return this.open.size;
  }

  countOf(index: SearchIndex): number {
    return [...this.open.values()].filter(({ cursor }) => cursor.index === index).length;
  }

  requireRoom(index: SearchIndex): void {
    this.closeIdle();
    const limit = setting(this.engine, 'search-index-cursor-limit');
    if (this.countOf(index) >= limit) {
      throw searchError('LIMIT_OVER', `INDEX_CURSOR_LIMIT of ${limit} has been reached for an index`);
    }
  }

  /** Returns its id. */
  add(cursor: Cursor): number {
    const { random, store, clock, tick } = this.engine;
    let id = 0;
    while (id === 0 || this.open.has(id)) id = random.below(2 ** 31);
    const bytes = CURSOR_BYTES + bytesOf(cursor.rows);
    store.arena.account(bytes);
    this.open.set(id, { cursor, bytes, readAt: clock.now() });
    tick.on(this.closeIdle);
    return id;
  }

  /** Counts as a use. */
  find(id: number): Cursor | undefined {
    this.closeIdle();
    const entry = this.open.get(id);
    if (entry !== undefined) entry.readAt = this.engine.clock.now();
    return entry?.cursor;
  }

  close(id: number): void {
    this.engine.store.arena.account(-(this.open.get(id)?.bytes ?? 0));
    this.open.delete(id);
    if (this.open.size === 0) this.engine.tick.off(this.closeIdle);
  }

  readonly closeIdle = (): void => {
    const now = this.engine.clock.now();
    for (const [id, { cursor, readAt }] of this.open) if (now >= readAt + cursor.maxIdleMs) this.close(id);
  };
}
