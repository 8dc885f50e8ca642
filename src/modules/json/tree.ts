/**
 * A JSON document in memory: a tree, so that reading or editing at a path costs the path and not the document.
 *
 * What `JSON.parse` returns will not do. It makes `1` and `1.0` the same, rounds integers beyond 2^53, and moves
 * members with names such as "7" to the front. So the nodes are these:
 *
 *     null, true, false    themselves
 *     "text"               a byte string of its UTF-8, which is what STRLEN counts and what a reply sends
 *     42                   a number that is a safe integer, or else a bigint, from -2^63 to 2^64 - 1
 *     0.5, 1e300           any other number
 *     42.0                 a WholeFloat, the one kind of float that would pass for an integer
 *     [...]                an ArrayNode
 *     {...}                an ObjectNode
 *
 * An object is two parallel arrays, of names and of values. Most objects are small and have the same names as many
 * others, so a short list of names is immutable and shared, as hidden classes are in a JavaScript engine, and is
 * searched from end to end. A long list belongs to its object, and has a hash table beside it.
 *
 * An array that holds only floats is *packed*, as in RedisJSON: it has the narrowest precision that holds them all.
 * Clients can tell, since such an array prints the fewest digits that identify each float at that precision.
 */
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { narrowestPrecision, type Precision, widenedFor } from './floats.ts';

export type Json = null | boolean | string | JsonNumber | JsonArray | JsonObject;
export type JsonNumber = number | bigint | WholeFloat;
/** An index into an array, or the name of a member. */
export type Key = number | string;

export interface JsonArray {
  readonly length: number;
  /** Undefined unless it is packed. */
  readonly precision: Precision | undefined;
  /** Whether it has held only integers of one 64-bit type since it was last empty, in which case RedisJSON packs it too. */
  readonly isOfIntegers: boolean;
  /** The index must be in range. */
  at(index: number): Json;
}

export interface JsonObject {
  readonly length: number;
  readonly names: readonly string[];
  /** The value of the member at this index of `names`. */
  at(index: number): Json;
  get(name: string): Json | undefined;
}

/** Containers nest less deeply than this, so recursion over a tree is safe. */
export const MAX_DEPTH = 128;
/** The most items of an array or members of an object. A `Map` holds little more. */
export const MAX_LENGTH = 16_000_000;
/** Of a string, and of a JSON text. JavaScript's strings end a little beyond. */
export const MAX_TEXT_BYTES = 500 * 1024 * 1024;
export const MAX_SHARED_NAMES = 32;

export class WholeFloat {
  constructor(readonly value: number) {}
}

export function floatOf(value: number): number | WholeFloat {
  return Number.isSafeInteger(value) ? new WholeFloat(value) : value;
}

export function integerOf(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function isInteger(json: Json | undefined): json is number | bigint {
  return Number.isSafeInteger(json) || typeof json === 'bigint';
}

/** An integer that RESP can carry. One above that counts as a float, in replies and in arithmetic. */
export function isInt64(json: Json | undefined): json is number | bigint {
  return isInteger(json) && (typeof json === 'number' || json <= INT64_MAX);
}

export function isNumber(json: Json | undefined): json is JsonNumber {
  return typeof json === 'number' || typeof json === 'bigint' || json instanceof WholeFloat;
}

export function isFloat(json: Json | undefined): boolean {
  return typeof json === 'number' ? !Number.isSafeInteger(json) : json instanceof WholeFloat;
}

export function isArray(json: Json | undefined): json is JsonArray {
  return json instanceof ArrayNode;
}

export function isObject(json: Json | undefined): json is JsonObject {
  return json instanceof ObjectNode;
}

export function isContainer(json: Json | undefined): json is JsonArray | JsonObject {
  return typeof json === 'object' && (json instanceof ObjectNode || json instanceof ArrayNode);
}

export function toDouble(number: JsonNumber): number {
  return typeof number === 'object' ? number.value : Number(number);
}

export function childOf(json: Json | undefined, key: Key): Json | undefined {
  if (typeof key === 'string') return isObject(json) ? json.get(key) : undefined;
  return isArray(json) && key < json.length ? json.at(key) : undefined;
}

/** How many items `splice` is given at once, since arguments go on the stack. */
const MAX_SPREAD = 1024;

export class ArrayNode implements JsonArray {
  /** If it is packed, the items are bare numbers, whole ones too, which V8 stores as unboxed doubles. */
  constructor(
    private items: Json[],
    public precision: Precision | undefined = undefined,
    public isOfIntegers = false,
  ) {}

  /** Packs the items if they are all floats, at the given precision or the least above it that loses nothing. */
  static of(items: Json[], least?: Precision): ArrayNode {
    const precision = precisionFor(items, least);
    if (precision === undefined)
      return new ArrayNode(items, undefined, items.every(isInt64(items[0]) ? isInt64 : isUnsigned));
    const doubles: number[] = new Array(items.length);
    for (let i = 0; i < items.length; i++) doubles[i] = toDouble(items[i] as JsonNumber);
    return new ArrayNode(doubles, precision);
  }

  get length(): number {
    return this.items.length;
  }

  at(index: number): Json {
    return this.precision === undefined ? this.items[index] : floatOf(this.items[index] as number);
  }

  set(index: number, item: Json): void {
    const [stored] = this.admit([item]);
    this.items[index] = stored;
  }

  insert(index: number, items: readonly Json[]): void {
    if (this.length === 0) {
      ({ items: this.items, precision: this.precision, isOfIntegers: this.isOfIntegers } = ArrayNode.of([...items]));
      return;
    }
    const added = this.admit(items);
    if (index === this.length) for (const item of added) this.items.push(item);
    else if (added.length <= MAX_SPREAD) this.items.splice(index, 0, ...added);
    else this.items = this.items.slice(0, index).concat(added, this.items.slice(index));
  }

  /** The indexes are distinct, and the highest comes first. */
  remove(indexes: readonly number[]): void {
    if (indexes.length > 1) {
      let next = indexes.length - 1;
      this.items = this.items.filter((_, index) => index !== indexes[next] || next-- < 0);
    } else if (indexes[0] === this.length - 1) {
      this.items.pop();
    } else if (indexes[0] === 0) {
      this.items.shift();
    } else {
      this.items.splice(indexes[0], 1);
    }
  }

  keep(start: number, end: number): void {
    if (start === 0) this.items.length = end;
    else this.items = this.items.slice(start, end);
  }

  copy(copyItem: (item: Json) => Json): ArrayNode {
    const { items, precision } = this;
    return new ArrayNode(precision === undefined ? items.map(copyItem) : items.slice(), precision, this.isOfIntegers);
  }

  /** Widens or unpacks the array so that it can hold the items, and returns them as they are stored. */
  private admit(items: readonly Json[]): readonly Json[] {
    this.isOfIntegers &&= items.every(isInt64);
    if (this.precision === undefined) return items;
    this.precision = precisionFor(items, this.precision);
    if (this.precision !== undefined) return (items as JsonNumber[]).map(toDouble);
    this.items = (this.items as number[]).map(floatOf);
    return items;
  }
}

function isUnsigned(json: Json): boolean {
  return isInteger(json) && json >= 0;
}

function precisionFor(items: readonly Json[], least: Precision | undefined): Precision | undefined {
  let precision = least;
  for (const item of items) {
    if (!isFloat(item)) return undefined;
    const value = toDouble(item as JsonNumber);
    precision = precision === undefined ? narrowestPrecision(value) : widenedFor(precision, value);
  }
  return precision;
}

export class ObjectNode implements JsonObject {
  /** The position of each name, in an object that owns its names. */
  private index: Map<string, number> | undefined = undefined;

  /** The names are distinct. Up to MAX_SHARED_NAMES of them may be shared, and more now belong to the object. */
  constructor(
    public names: string[] = [],
    private readonly values: Json[] = [],
  ) {
    if (names.length > MAX_SHARED_NAMES) this.buildIndex();
  }

  /** A name that comes again keeps its first position and its last value. */
  static of(names: string[], values: Json[]): ObjectNode {
    if (new Set(names).size === names.length) return new ObjectNode(names, values);
    const members = new Map(names.map((name, i) => [name, values[i]]));
    return new ObjectNode([...members.keys()], [...members.values()]);
  }

  get length(): number {
    return this.values.length;
  }

  at(index: number): Json {
    return this.values[index];
  }

  get(name: string): Json | undefined {
    const position = this.positionOf(name);
    return position < 0 ? undefined : this.values[position];
  }

  set(name: string, value: Json): void {
    const position = this.positionOf(name);
    if (position >= 0) {
      this.values[position] = value;
      return;
    }
    if (this.index === undefined) this.names = this.names.concat(name);
    else this.index.set(name, this.names.push(name) - 1);
    if (this.values.push(value) > MAX_SHARED_NAMES && this.index === undefined) this.buildIndex();
  }

  /** Of a member that exists. As in RedisJSON, the last member moves into the gap, so that nothing else has to. */
  delete(name: string): void {
    const position = this.positionOf(name);
    if (this.index === undefined) this.names = this.names.slice();
    const { names, values } = this;
    const last = names.length - 1;
    this.index?.set(names[last], position).delete(name);
    names[position] = names[last];
    values[position] = values[last];
    names.pop();
    values.pop();
  }

  copy(copyValue: (value: Json) => Json): ObjectNode {
    return new ObjectNode(this.index === undefined ? this.names : this.names.slice(), this.values.map(copyValue));
  }

  private positionOf(name: string): number {
    const { index, names } = this;
    if (index !== undefined) return index.get(name) ?? -1;
    for (let i = 0; i < names.length; i++) if (names[i].length === name.length && names[i] === name) return i;
    return -1;
  }

  private buildIndex(): void {
    this.index = new Map();
    for (let i = 0; i < this.names.length; i++) this.index.set(this.names[i], i);
  }
}
