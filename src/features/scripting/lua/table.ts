/**
 * Lua's one data structure: an array for the keys 1 to n, beside a hash table for the rest.
 *
 * A `Map` would hold the same pairs, but scripts can see more than the pairs. The order of `pairs`, hence the text of
 * `cjson.encode`, and the length of a list with holes all follow from the layout, and Lua 5.1 lays a table out the
 * same way on every run. So this is the design that "The Implementation of Lua 5.0" describes, with the same hashes:
 *
 * - Colliding keys are chained through free nodes of the table itself, which are handed out from the end.
 * - A key in another key's *main position* moves out when that key arrives (Brent's variation), so chains never merge.
 * - Assigning nil leaves the key in place, which is what lets a traversal go on from it.
 * - When no node is free, it is rehashed. The array takes the largest power of two it would more than half fill.
 */

import { LuaError } from './errors.ts';
import { allocate, OBJECT_BYTES, reading, SLOT_BYTES } from './memory.ts';
import type { LuaValue } from './values.ts';

/** A node is four neighbouring elements, and is known by the index of the first, which holds the key. */
const VALUE = 1;
const NEXT = 2;
/** Kept, so that moving a key does not read its string again. */
const HASH = 3;
const NODE = 4;
const NONE = -1;
const NO_NODES: LuaValue[] = [];
const MAX_ARRAY = 2 ** 26;
const MAX_NODES = 2 ** 24;

export const READ_ONLY = 'Attempt to modify a readonly table';

export class LuaTable {
  metatable: LuaTable | undefined = undefined;
  isReadOnly = false;
  private nodes = NO_NODES;
  /** The number of nodes, less one. */
  private mask = 0;
  /** No node from here on is free. */
  private lastFree = 0;
  /** JavaScript objects have no address to hash, so those used as keys are numbered. */
  private identities: Map<LuaValue, number> | undefined = undefined;

  /** Takes `array` as its own. */
  constructor(
    private readonly array: LuaValue[] = [],
    hashSize = 0,
  ) {
    allocate(OBJECT_BYTES + (array.length + hashSize * NODE) * SLOT_BYTES);
    if (hashSize > 0) this.allocateNodes(hashSize);
  }

  static of(fields: Readonly<Record<string, LuaValue>>): LuaTable {
    const names = Object.keys(fields);
    const table = new LuaTable([], names.length);
    for (const name of names) table.insert(name, hashString(name), fields[name]);
    return table;
  }

  /** Takes `items` as its own, and is laid out as if they had been assigned one by one. */
  static ofSequence(items: LuaValue[]): LuaTable {
    if (items.includes(undefined)) {
      const table = new LuaTable();
      for (let i = 0; i < items.length; i++) table.put(i + 1, items[i]);
      return table;
    }
    while (items.length & (items.length - 1)) items.push(undefined);
    return new LuaTable(items);
  }

  get hasHashPart(): boolean {
    return this.nodes !== NO_NODES;
  }

  /** A border: an index that holds a value while the next does not. With holes there are several. */
  get length(): number {
    let present = 0;
    let absent = this.array.length;
    if (absent === 0 || this.array[absent - 1] !== undefined) {
      if (!this.hasHashPart) return absent;
      for (present = absent++; this.get(absent) !== undefined; absent *= 2) {
        present = absent;
        if (absent > 2 ** 30) return this.countSequence();
      }
    }
    while (absent - present > 1) {
      const middle = (present + absent) >>> 1;
      if (this.get(middle) === undefined) absent = middle;
      else present = middle;
    }
    return present;
  }

  get(key: LuaValue): LuaValue {
    if (this.isInArray(key)) return this.array[(key as number) - 1];
    const node = this.find(key);
    return node === NONE ? undefined : this.nodes[node + VALUE];
  }

  /** `get` for a name whose hash the compiler has worked out. */
  field(name: string, hash: number): LuaValue {
    const { nodes } = this;
    if (nodes === NO_NODES) return undefined;
    for (let node = (hash & this.mask) * NODE; node !== NONE; node = nodes[node + NEXT] as number) {
      if (nodes[node] === name) return nodes[node + VALUE];
    }
    return undefined;
  }

  set(key: LuaValue, value: LuaValue): void {
    const refusal = this.refusal(key);
    if (refusal !== undefined) throw new LuaError(refusal);
    this.put(key, value);
  }

  /** Why the key cannot be assigned, if it cannot. */
  refusal(key: LuaValue): string | undefined {
    if (this.isReadOnly) return READ_ONLY;
    if (key === undefined) return 'table index is nil';
    return Number.isNaN(key) ? 'table index is NaN' : undefined;
  }

  /** `set` without its checks. */
  put(key: LuaValue, value: LuaValue): void {
    if (this.isInArray(key)) {
      this.array[(key as number) - 1] = value;
      return;
    }
    if (this.nodes !== NO_NODES) {
      if (typeof key === 'object' || typeof key === 'function') this.identify(key);
      const hash = this.hash(key);
      const node = this.searchChain(key, hash);
      if (node !== NONE) this.nodes[node + VALUE] = value;
      if (node !== NONE || this.insert(key, hash, value)) return;
    }
    this.growFor(key, value);
  }

  /** Stores a constructor's items after the first `offset`. They all go to the array, nils too. */
  putItems(offset: number, items: readonly LuaValue[]): void {
    const size = offset + items.length;
    if (size > this.array.length) this.resize(size, this.nodes.length / NODE);
    for (let i = 0; i < items.length; i++) this.array[offset + i] = items[i];
  }

  /**
   * A traversal counts positions through the array and then the nodes. This is the first in use from `position` on, or
   * -1.
   */
  seek(position: number): number {
    const end = this.array.length + this.nodes.length / NODE;
    for (let at = position; at < end; at++) if (this.valueAt(at) !== undefined) return at;
    return NONE;
  }

  positionAfter(key: LuaValue): number {
    if (key === undefined) return 0;
    if (this.isInArray(key)) return key as number;
    const node = this.find(key);
    if (node === NONE) throw new LuaError("invalid key to 'next'");
    return this.array.length + node / NODE + 1;
  }

  keyAt(position: number): LuaValue {
    const { length } = this.array;
    return position < length ? position + 1 : this.nodes[(position - length) * NODE];
  }

  valueAt(position: number): LuaValue {
    const { length } = this.array;
    return position < length ? this.array[position] : this.nodes[(position - length) * NODE + VALUE];
  }

  forEach(visit: (key: LuaValue, value: LuaValue) => void): void {
    for (let at = this.seek(0); at !== NONE; at = this.seek(at + 1)) visit(this.keyAt(at), this.valueAt(at));
  }

  countPairs(): number {
    let count = 0;
    for (let at = this.seek(0); at !== NONE; at = this.seek(at + 1)) count++;
    return count;
  }

  /** How many keys follow each other from 1. */
  countSequence(): number {
    let count = 0;
    while (this.get(count + 1) !== undefined) count++;
    return count;
  }

  /** Makes it read-only, with its metatable and all the tables in it. */
  freeze(): this {
    if (this.isReadOnly) return this;
    this.isReadOnly = true;
    this.metatable?.freeze();
    this.forEach((_, value) => {
      if (value instanceof LuaTable) value.freeze();
    });
    return this;
  }

  private isInArray(key: LuaValue): boolean {
    return typeof key === 'number' && (key | 0) === key && key > 0 && key <= this.array.length;
  }

  private find(key: LuaValue): number {
    return this.nodes === NO_NODES || key === undefined ? NONE : this.searchChain(key, this.hash(key));
  }

  private searchChain(key: LuaValue, hash: number): number {
    const { nodes } = this;
    let node = this.mainPosition(key, hash);
    while (node !== NONE && (nodes[node + HASH] !== hash || nodes[node] !== key)) node = nodes[node + NEXT] as number;
    return node;
  }

  private hash(key: LuaValue): number {
    if (typeof key === 'string') return hashString(key);
    if (typeof key === 'number') return hashNumber(key);
    return typeof key === 'boolean' ? Number(key) : (this.identities?.get(key) ?? 0);
  }

  private mainPosition(key: LuaValue, hash: number): number {
    return (typeof key === 'number' ? (hash >>> 0) % (this.mask | 1) : hash & this.mask) * NODE;
  }

  /** False if there is no room. */
  private insert(key: LuaValue, hash: number, value: LuaValue): boolean {
    const { nodes } = this;
    let node = this.mainPosition(key, hash);
    if (nodes[node + VALUE] !== undefined) {
      const free = this.takeFreeNode();
      if (free === NONE) return false;
      let previous = this.mainPosition(nodes[node], nodes[node + HASH] as number);
      nodes[free + NEXT] = nodes[node + NEXT];
      if (previous === node) {
        nodes[node + NEXT] = free;
        node = free;
      } else {
        while (nodes[previous + NEXT] !== node) previous = nodes[previous + NEXT] as number;
        nodes[previous + NEXT] = free;
        nodes[free] = nodes[node];
        nodes[free + VALUE] = nodes[node + VALUE];
        nodes[free + HASH] = nodes[node + HASH];
        nodes[node + NEXT] = NONE;
      }
    }
    nodes[node] = key;
    nodes[node + HASH] = hash;
    nodes[node + VALUE] = value;
    return true;
  }

  private identify(key: LuaValue): void {
    this.identities ??= new Map();
    if (!this.identities.has(key)) this.identities.set(key, this.identities.size);
  }

  private takeFreeNode(): number {
    while (this.lastFree > 0) {
      this.lastFree -= NODE;
      if (this.nodes[this.lastFree] === undefined) return this.lastFree;
    }
    return NONE;
  }

  private growFor(key: LuaValue, value: LuaValue): void {
    const { array, nodes } = this;
    if (array.length === 0 && typeof key !== 'number' && this.isFullOfNames()) {
      this.resize(0, nodes.length / NODE + 1);
    } else if (nodes === NO_NODES && key === array.length + 1 && !array.includes(undefined)) {
      this.resize(1 << bitsFor(key), 0);
    } else {
      this.rehash(key);
    }
    this.put(key, value);
  }

  /** Whether every node holds a string's value, so that there are no keys to count. */
  private isFullOfNames(): boolean {
    const { nodes } = this;
    for (let node = 0; node < nodes.length; node += NODE) {
      if (typeof nodes[node] !== 'string' || nodes[node + VALUE] === undefined) return false;
    }
    return true;
  }

  private rehash(newKey: LuaValue): void {
    /** At index n, the integer keys above 2^(n-1) and up to 2^n. */
    const histogram: number[] = [];
    let total = 0;
    const count = (key: LuaValue): void => {
      total++;
      if (typeof key !== 'number' || (key | 0) !== key || key < 1 || key > MAX_ARRAY) return;
      const bits = bitsFor(key);
      while (histogram.length <= bits) histogram.push(0);
      histogram[bits]++;
    };
    this.forEach(count);
    count(newKey);
    let arraySize = 0;
    let inArray = 0;
    for (let bits = 0, upToHere = 0; bits < histogram.length; bits++) {
      upToHere += histogram[bits];
      if (histogram[bits] === 0 || upToHere * 2 <= 1 << bits) continue;
      arraySize = 1 << bits;
      inArray = upToHere;
    }
    this.resize(arraySize, total - inArray);
  }

  private resize(arraySize: number, hashSize: number): void {
    if (arraySize > MAX_ARRAY || hashSize > MAX_NODES) throw new LuaError('table overflow');
    const { array, nodes } = this;
    const nodeCount = hashSize === 0 ? 0 : 1 << bitsFor(hashSize);
    allocate(((arraySize > array.length ? arraySize : 0) + nodeCount * NODE) * SLOT_BYTES);
    while (array.length < arraySize) array.push(undefined);
    this.allocateNodes(hashSize);
    if (array.length > arraySize) {
      array.splice(arraySize).forEach((value, i) => {
        if (value !== undefined) this.put(arraySize + i + 1, value);
      });
    }
    for (let node = nodes.length - NODE; node >= 0; node -= NODE) {
      const key = nodes[node];
      const value = nodes[node + VALUE];
      if (value === undefined) continue;
      if (typeof key === 'string') this.insert(key, nodes[node + HASH] as number, value);
      else this.put(key, value);
    }
  }

  private allocateNodes(atLeast: number): void {
    this.identities = undefined;
    this.mask = atLeast === 0 ? 0 : (1 << bitsFor(atLeast)) - 1;
    this.lastFree = atLeast === 0 ? 0 : (this.mask + 1) * NODE;
    this.nodes = atLeast === 0 ? NO_NODES : new Array(this.lastFree);
    for (let node = 0; node < this.lastFree; node += NODE) this.nodes[node + NEXT] = NONE;
  }
}

/** The least n for which 2^n is at least `count`. */
function bitsFor(count: number): number {
  return 32 - Math.clz32(count - 1);
}

export function hashString(text: string): number {
  let hash = reading(text).length;
  for (let i = text.length - 1; i >= 0; i--) hash ^= (hash << 5) + (hash >>> 2) + text.charCodeAt(i);
  return hash;
}

const DOUBLE = new Float64Array(1);
const HALVES = new Uint32Array(DOUBLE.buffer);

function hashNumber(value: number): number {
  DOUBLE[0] = value;
  return value === 0 ? 0 : (HALVES[0] + HALVES[1]) | 0;
}
