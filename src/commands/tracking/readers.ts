/** Which clients have read each key. They are known by id, and an id may outlive its client. */

/** The part of the table that is lined up at a time for being forgotten. */
const LINED_UP_SHARE = 1 / 16;

export class Readers {
  /** How many pairs of a key and a reader there are. */
  itemCount = 0;
  /** The longest remembered key first. */
  private readonly byKey = new Map<string, Set<number>>();
  /** Keys to forget when room is needed, the next one last. Some may have gone already. */
  private linedUp: string[] = [];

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

  /**
   * The key to give up next. The table must not be empty. A Map finds its first key by stepping over all that were
   * deleted before it, so that walk is made once for many keys.
   */
  nextToForget(): string {
    if (this.linedUp.length === 0) {
      const wanted = this.byKey.size * LINED_UP_SHARE;
      for (const key of this.byKey.keys()) if (this.linedUp.push(key) >= wanted) break;
      this.linedUp.reverse();
    }
    return this.linedUp.pop() as string;
  }

  clear(): void {
    this.byKey.clear();
    this.linedUp = [];
    this.itemCount = 0;
  }
}
