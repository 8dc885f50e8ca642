/** Where a path led, and the order in which several such places can be edited. */
import { isArray, type Json, type Key } from '../tree.ts';

/** A value and the way to it, as a linked list that ends at the root. Matches with a common prefix share it. */
export class Match {
  readonly depth: number;

  constructor(
    /** As it was when it was found. */
    readonly value: Json,
    readonly parent: Match | undefined = undefined,
    readonly key: Key = '',
  ) {
    this.depth = parent === undefined ? 0 : parent.depth + 1;
  }
}

/**
 * The order in which no edit moves a place that is still to be edited: descendants before their ancestors, and higher
 * indexes before lower ones. Names go as in RedisJSON, which shows in the order of the members that a deletion leaves.
 */
export function compareForEditing(a: Match, b: Match): number {
  if (a === b) return 0;
  if (a.depth > b.depth) return compareForEditing(a.parent as Match, b) || -1;
  if (a.depth < b.depth) return compareForEditing(a, b.parent as Match) || 1;
  return a.depth === 0 ? 0 : compareForEditing(a.parent as Match, b.parent as Match) || compareKeys(a.key, b.key);
}

/** In editing order, without those that lie inside another. */
export function outermost(matches: Match[]): Match[] {
  if (matches.length < 2) return matches;
  const kept: Match[] = [];
  for (const match of matches.sort(compareForEditing).reverse()) {
    if (kept.length === 0 || !isInside(match, kept[kept.length - 1])) kept.push(match);
  }
  return kept.reverse();
}

/** What `change` makes of each match. One that comes again starts from what was made of it before. */
export function changeInTurn<T extends Json>(
  matches: readonly Match[],
  change: (json: Json, parent: Json | undefined) => T | undefined,
): (T | undefined)[] {
  const made = new Map<Json | undefined, Map<Key, T>>();
  return matches.map(({ value, parent, key }) => {
    const siblings = made.get(parent?.value) ?? new Map<Key, T>();
    const result = change(siblings.get(key) ?? value, parent?.value);
    if (result !== undefined) made.set(parent?.value, siblings.set(key, result));
    return result;
  });
}

/** Whether it is a number in an array that RedisJSON packs. */
export function isPackedItem({ parent }: Match): boolean {
  const array = parent?.value;
  return isArray(array) && (array.precision !== undefined || array.isOfIntegers);
}

function isInside(inner: Match, outer: Match): boolean {
  if (inner.depth <= outer.depth) return false;
  const parent = inner.parent as Match;
  return parent.depth === outer.depth ? compareForEditing(parent, outer) === 0 : isInside(parent, outer);
}

function compareKeys(a: Key, b: Key): number {
  if (a === b) return 0;
  return rankOf(a) - rankOf(b) || (a < b ? -1 : 1);
}

/** Names come first, and then indexes and names that look like one, from the highest down. */
function rankOf(key: Key): number {
  return typeof key === 'number' || /^\d{1,15}$/.test(key) ? -Number(key) : -Number.MAX_SAFE_INTEGER;
}
