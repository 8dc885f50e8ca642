/** The tracking table: which clients have read each key. They are known by id, and an id may outlive its client. */
import type { Store } from '../../store/store.ts';
import { ChurnMap } from '../../util/churn-map.ts';

/** What a key takes beside its name, and what each reader adds. */
const KEY_BYTES = 240;
const READER_BYTES = 24;

export class Readers {
  /** How many pairs of a key and a reader there are. */
  itemCount = 0;
  /** The longest remembered key first. */
  private readonly byKey = new ChurnMap<string, Set<number>>();
  private bytes = 0;

  constructor(private readonly store: Store) {}

  get keyCount(): number {
    return this.byKey.size;
  }

  add(key: string, id: number): void {
    const ids = this.byKey.get(key) ?? new Set<number>();
    if (ids.has(id)) return;
    this.account(READER_BYTES + (ids.size === 0 ? KEY_BYTES + key.length : 0));
    this.byKey.set(key, ids.add(id));
    this.itemCount++;
  }

  /** Forgets the key, and returns who had read it. */
  take(key: string): Iterable<number> {
    const ids = this.byKey.get(key);
    if (ids === undefined) return [];
    this.byKey.delete(key);
    this.itemCount -= ids.size;
    this.account(-KEY_BYTES - key.length - ids.size * READER_BYTES);
    return ids;
  }

  /** The key to give up next. The table must not be empty. */
  nextToForget(): string {
    return this.byKey.oldestKey as string;
  }

  clear(): void {
    this.byKey.clear();
    this.itemCount = 0;
    this.account(-this.bytes);
  }

  private account(bytes: number): void {
    this.bytes += bytes;
    this.store.arena.account(bytes);
  }
}
