/**
 * The keys as a tree of folders, by `:`. No index is kept, since every write would pay for it. One SCAN of the database
 * fills all the open folders, in slices between which commands run. Each folder keeps only the first names in order,
 * and counts the rest, so the memory does not grow with the keys.
 */
import type { Database } from '../../store/database.ts';
import type { StoredKey } from '../../store/stored-key.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { setImmediate, stopwatch } from '../../util/clock.ts';
import { globMatches } from '../../util/glob.ts';
import type { Level, Tree, TreeQuery } from '../api.ts';
import { MAX_TEXT_BYTES, summarize } from './text.ts';
import type { Viewer } from './viewer.ts';

const COLON = 0x3a;
const SLICE_MS = 3;
/** The first answer comes soon, so that the page has something to show. */
const SLICES_AT_FIRST = 8;
const SLICES_PER_REQUEST = 60;
const STEPS_PER_CLOCK_READ = 256;
const MAX_OPEN_FOLDERS = 200;
const MAX_ROWS = 5000;

class Folder {
  count = 0;
  readonly open = new Map<string, Folder>();
  /** The keys under each name. A subfolder's name ends in a colon. */
  private names = new Map<string, number>();
  /** A name after this one cannot be among the first. */
  private bound: Slice | undefined = undefined;
  /** For each name that is only the start of a very long key, its summary. */
  private readonly long = new Map<string, Level['rows'][number]>();

  constructor(
    readonly prefix: string,
    private readonly limit: number,
  ) {}

  add(stored: StoredKey, key: Slice): void {
    this.count++;
    const from = this.prefix.length;
    const reach = Math.min(key.length, MAX_TEXT_BYTES);
    let end = from;
    while (end < reach && key.at(end) !== COLON) end++;
    const bytes = key.sub(from, Math.min(end + 1, reach));
    if (this.bound !== undefined && bytes.compare(this.bound) > 0) return;
    const name = bytes.toString();
    this.names.set(name, (this.names.get(name) ?? 0) + 1);
    if (end === reach && reach < key.length) this.long.set(name, summarize(stored));
    this.open.get(name)?.add(stored, key);
    if (this.names.size >= 2 * this.limit) this.trim();
  }

  level(db: Database): Level {
    const { prefix, count } = this;
    this.trim();
    const rows = [...this.names].flatMap(([name, keys]): Level['rows'] => {
      if (name.endsWith(':')) return [{ prefix: prefix + name, count: keys }];
      const stored = db.inspect(Slice.from(prefix + name));
      return [this.long.get(name) ?? [], stored === undefined ? [] : summarize(stored)].flat();
    });
    return { prefix, rows, count, unlisted: [...this.names.values()].reduce((rest, keys) => rest - keys, count) };
  }

  private trim(): void {
    const sorted = [...this.names].sort(([a], [b]) => (a < b ? -1 : 1));
    for (const [name] of sorted.splice(this.limit)) this.long.delete(name);
    this.names = new Map(sorted);
    if (sorted.length === this.limit) this.bound = Slice.from(sorted[this.limit - 1][0]);
  }
}

export class TreeScan {
  private readonly folders = new Map<string, Folder>();
  private readonly pattern: Slice | undefined;
  private cursor: number | undefined = 0;
  private visited = 0;
  private milliseconds = 0;

  constructor(readonly query: TreeQuery) {
    const { filter, open } = query;
    const glob = /[*?[]/.test(filter) ? filter : `*${filter.replaceAll('\\', '\\\\')}*`;
    this.pattern = filter === '' ? undefined : Slice.from(glob);
    for (const [prefix, limit] of open.toSorted(([a], [b]) => a.length - b.length)) {
      const above = prefix.slice(0, prefix.slice(0, -1).lastIndexOf(':') + 1);
      const parent = this.folders.get(above);
      if ((prefix !== '' && parent === undefined) || this.folders.size === MAX_OPEN_FOLDERS) continue;
      const folder = new Folder(prefix, Math.min(Math.max(limit, 1), MAX_ROWS));
      parent?.open.set(prefix.slice(above.length), folder);
      this.folders.set(prefix, folder);
    }
  }

  async advance(viewer: Viewer): Promise<Tree> {
    viewer.require('SCAN', 0);
    const db = viewer.database(this.query.db);
    const slices = this.visited === 0 ? SLICES_AT_FIRST : SLICES_PER_REQUEST;
    for (let slice = 0; slice < slices && this.cursor !== undefined; slice++) {
      if (slice > 0) await new Promise<void>((resolve) => setImmediate(resolve));
      viewer.requireIdle();
      this.timed(() => this.scanSlice(viewer, db));
    }
    const levels = this.timed(() => [...this.folders.values()].map((folder) => folder.level(db)));
    const progress = this.cursor === undefined ? 1 : Math.min(this.visited / (db.size + 1), 0.99);
    return { levels, progress, milliseconds: this.milliseconds };
  }

  private timed<T>(work: () => T): T {
    const start = stopwatch();
    const result = work();
    this.milliseconds += stopwatch() - start;
    return result;
  }

  private scanSlice(viewer: Viewer, db: Database): void {
    const { pattern } = this;
    const { type } = this.query;
    const root = this.folders.get('');
    const seesAll = viewer.user.root.keys === 'all';
    const visit = (stored: StoredKey, isExpired: boolean): void => {
      const { key } = stored;
      this.visited++;
      if (isExpired || (pattern !== undefined && !globMatches(pattern, key, true))) return;
      if ((type === '' || stored.type === type) && (seesAll || viewer.maySee(key))) root?.add(stored, key);
    };
    const deadline = stopwatch() + SLICE_MS;
    for (let step = 1; this.cursor !== undefined; step++) {
      this.cursor = (db.size > 0 && db.scan(this.cursor, visit)) || undefined;
      if (step % STEPS_PER_CLOCK_READ === 0 && stopwatch() > deadline) return;
    }
  }
}
