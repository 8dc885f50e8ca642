/** Which clients have read each key. They are known by id, and an id may outlive its client. */
import { ChurnMap } from '../../util/churn-map.ts';

export class Readers {
  /** How many pairs of a key and a reader there are. */
  itemCount = 0;
  /** The longest remembered key first. */
  private readonly byKey = new ChurnMap<string, Set<number>>();

  get keyCount(): number {
    return this.byKey.size;
  }

  add(key: string, id: number): void {
    const ids = this.byKey.get(key) ?? new Set<number>();
    if (ids.has(id)) return;
    this.byKey.set(key, ids.add(id));
    this.itemCount++;
  }

  /** Forgets the key, and returns who had read it. */
  take(key: string): Iterable<number> {
    const ids = this.byKey.get(key);
    if (ids === undefined) return [];
    this.byKey.delete(key);
    this.itemCount -= ids.size;
    return ids;
  }

  /** The key to give up next. The table must not be empty. */
  nextToForget(): string {
    return this.byKey.oldestKey as string;
  }

  clear(): void {
    this.byKey.clear();
    this.itemCount = 0;
  }
}
