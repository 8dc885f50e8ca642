/**
 * The steps of a pipeline. The documents that match are pushed into the first, and each step pushes rows on to the next.
 * APPLY, FILTER and LIMIT pass a row on at once. SORTBY and GROUPBY must see them all, and speak only at the end.
 *
 * FT.SEARCH is such a pipeline too: a sort, and a limit.
 */
import type { Deadline } from '../iterators/iterator.ts';
import { NumberTable } from './number-table.ts';
import type { Reducer } from './reducers.ts';
import { type Reader, Row } from './rows.ts';
import { compare, isList, Selection, scalarOf, type Value } from './values.ts';

export interface Step {
  /** False if it wants no more. */
  push(row: Row): boolean;
  end(): void;
}

export function passing(next: Step, push: (row: Row) => boolean): Step {
  return { push, end: () => next.end() };
}

export function paging(next: Step, offset: number, count: number): Step {
  let seen = 0;
  return passing(next, (row) => count > 0 && (seen++ < offset || (next.push(row) && seen < offset + count)));
}

/** Takes every row, even when the next step has had enough, so that all are counted. */
export function draining(next: Step): Step {
  let isWanted = true;
  return passing(next, (row) => {
    if (isWanted) isWanted = next.push(row);
    return true;
  });
}

export interface SortKey {
  readonly read: Reader;
  readonly isDescending: boolean;
}

interface Ranked {
  readonly row: Row;
  readonly keys: readonly (Value | undefined)[];
}

/** Up to this many, the best are kept in order as they come. */
const SHORT_RANKING = 64;

/**
 * Finds the first `count` without sorting all: a *top-k* selection. Once it has that many, the last of them is the
 * threshold, and most rows fail it by one comparison and are never copied.
 */
export class Sorter implements Step {
  private readonly best: Ranked[] = [];
  private threshold: Ranked | undefined = undefined;
  private readonly candidate: (Value | undefined)[] = [];

  /** Rows that tie go by their ids, which follow the order of writing. `tieSign` is -1 for the latest first. */
  constructor(
    private readonly next: Step,
    private readonly sortKeys: readonly SortKey[],
    private readonly count: number,
    private readonly tieSign: number,
  ) {}

  push(row: Row): boolean {
    const { sortKeys, candidate, threshold, best, count } = this;
    for (let i = 0; i < sortKeys.length; i++) candidate[i] = scalarOf(sortKeys[i].read(row));
    if (threshold !== undefined && this.order(candidate, row, threshold) >= 0) return true;
    const ranked = { row: row.copy(), keys: candidate.slice() };
    if (count <= SHORT_RANKING) this.insert(ranked);
    else if (best.push(ranked) === 2 * count) this.cut();
    return true;
  }

  end(): void {
    if (this.count > SHORT_RANKING) this.cut();
    this.best.every(({ row }) => this.next.push(row));
    this.next.end();
  }

  private insert(ranked: Ranked): void {
    const { best, count } = this;
    let at = Math.min(best.length, count - 1);
    for (; at > 0 && this.order(ranked.keys, ranked.row, best[at - 1]) < 0; at--) best[at] = best[at - 1];
    best[at] = ranked;
    if (best.length === count) this.threshold = best[count - 1];
  }

  private cut(): void {
    const { best, count } = this;
    best.sort((a, b) => this.order(a.keys, a.row, b));
    if (best.length < count) return;
    best.length = count;
    this.threshold = best[count - 1];
  }

  /** A row that lacks a key comes last, in either direction. */
  private order(keys: Ranked['keys'], row: Row, other: Ranked): number {
    for (let i = 0; i < keys.length; i++) {
      const a = keys[i];
      const b = other.keys[i];
      if (a === b) continue;
      if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
      const order = typeof a === 'number' && typeof b === 'number' ? a - b || 0 : compare(a, b);
      if (order !== 0) return this.sortKeys[i].isDescending ? -order : order;
    }
    return this.tieSign * (row.id - other.row.id);
  }
}

/** From a key's value to the number of its group, or, if more keys follow, to the map for the next. */
type Groups = Map<Value, Groups | number>;

/** *Hash aggregation*: each row finds its group in a hash table, and is folded into it. The rows are not kept. */
export class Grouper implements Step {
  private readonly groups: Groups = new Map();
  /** In its place, for a lone key that is a number. */
  private readonly byNumber = new NumberTable();
  private readonly readNumber: Reader['asNumber'];
  private readonly rows: Row[] = [];
  private readonly path: Value[] = [];

  /** The rows that it makes have the keys in their first slots, and then the reducers' results. */
  constructor(
    private readonly next: Step,
    private readonly keys: readonly Reader[],
    private readonly reducers: readonly Reducer[],
    private readonly deadline: Deadline,
    private readonly onCounted: (groups: number) => void,
  ) {
    this.readNumber = keys.length === 1 ? keys[0].asNumber : undefined;
  }

  push(row: Row): boolean {
    const { keys } = this;
    if (keys.length === 0) {
      this.fold(row, this.rows.length > 0 ? 0 : this.addGroup(row));
      return true;
    }
    // Most rows of a numeric key end here. A double that went on into the recursion would be put on the heap.
    const number = this.readNumber?.(row) ?? Number.NaN;
    const group = Number.isNaN(number) ? -1 : this.byNumber.get(number);
    if (group >= 0) this.fold(row, group);
    else this.descend(row, this.groups, 0, keys[0](row));
    return true;
  }

  end(): void {
    this.onCounted(this.rows.length);
    this.rows.every((row, group) => {
      for (const reducer of this.reducers) row.values.push(reducer.result(group));
      return this.next.push(row);
    });
    this.next.end();
  }

  /** A row whose key is a list joins a group for each item. */
  private descend(row: Row, groups: Groups, depth: number, key: Value | undefined): void {
    if (typeof key === 'number' && this.keys.length === 1 && !Number.isNaN(key)) {
      const group = this.byNumber.get(key);
      this.fold(row, group >= 0 ? group : this.addNumber(row, key));
    } else if (isList(key)) {
      this.deadline.spend(key.length);
      for (const item of key.length > 0 ? key : [null]) this.descend(row, groups, depth, item);
    } else if (key instanceof Selection) {
      this.descend(row, groups, depth, key.first);
    } else {
      this.enter(row, groups, depth, key ?? null);
    }
  }

  private addNumber(row: Row, key: number): number {
    this.path[0] = key;
    this.byNumber.add(key, this.rows.length);
    return this.addGroup(row);
  }

  private enter(row: Row, groups: Groups, depth: number, value: Value): void {
    let entry = groups.get(value);
    if (typeof entry !== 'number') this.path[depth] = value;
    if (entry === undefined) {
      entry = depth + 1 < this.keys.length ? new Map() : this.addGroup(row);
      groups.set(value, entry);
    }
    if (typeof entry === 'number') this.fold(row, entry);
    else this.descend(row, entry, depth + 1, this.keys[depth + 1](row));
  }

  private addGroup({ index }: Row): number {
    return this.rows.push(new Row(index, this.path.slice())) - 1;
  }

  private fold(row: Row, group: number): void {
    const { reducers } = this;
    for (let i = 0; i < reducers.length; i++) reducers[i].add(group, row);
  }
}
