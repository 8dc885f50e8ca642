import { MB } from '../../util/numbers/units.ts';
import type { DataSnapshot } from './snapshots.ts';

const MAX_SNAPSHOTS = 100;
const MAX_MEGABYTES = 1024;

/** What RESPLICA SNAPSHOT keeps. It is outside `used_memory`, so that taking a snapshot evicts nothing. */
export class NamedSnapshots {
  private readonly byName = new Map<string, DataSnapshot>();

  get names(): string[] {
    return [...this.byName.keys()];
  }

  get(name: string): DataSnapshot {
    const snapshot = this.byName.get(name);
    if (snapshot === undefined) throw new Error(`There is no snapshot '${name}'`);
    return snapshot;
  }

  set(name: string, snapshot: DataSnapshot): void {
    const kept = [...new Map(this.byName).set(name, snapshot).values()];
    const bytes = kept.flatMap(({ chunks }) => chunks).reduce((sum, { length }) => sum + length, 0);
    if (kept.length > MAX_SNAPSHOTS || bytes > MAX_MEGABYTES * MB) {
      throw new Error(
        `A server keeps at most ${MAX_SNAPSHOTS} snapshots, of ${MAX_MEGABYTES} MB in all. Reuse a name.`,
      );
    }
    this.byName.set(name, snapshot);
  }
}
