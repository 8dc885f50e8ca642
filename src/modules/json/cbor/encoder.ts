/** A tree to CBOR. It keeps its own stack of open containers, so that a background save can pause between steps. */
import type { Slice } from '../../../util/bytes/slice.ts';
import { narrowestPrecision } from '../floats.ts';
import { Output } from '../output.ts';
import {
  isArray,
  isInteger,
  isObject,
  type Json,
  type JsonArray,
  type JsonNumber,
  type JsonObject,
  toDouble,
} from '../tree.ts';
import { type ElementType, FLOAT_TYPES, halfToBits, INTEGER_TYPES, Info, MAJOR_SHIFT, Major } from './format.ts';

const BYTES_PER_STEP = 16 * 1024;
const MAX_HEAD_BYTES = 9;

interface OpenContainer {
  readonly container: JsonArray | JsonObject;
  /** Of a typed array. */
  readonly type: ElementType | undefined;
  next: number;
}

export class CborEncoder extends Output {
  private readonly open: OpenContainer[] = [];

  constructor(root: Json) {
    super();
    this.begin(root);
  }

  /** Writes some more, and says whether all is written. Until then the tree must not change. */
  advance(): boolean {
    const { open } = this;
    for (const pause = this.length + BYTES_PER_STEP; open.length > 0 && this.length < pause; ) {
      const top = open[open.length - 1];
      const { container, type } = top;
      if (top.next === container.length) {
        open.pop();
        continue;
      }
      if (isObject(container)) this.begin(container.names[top.next]);
      const item = container.at(top.next++);
      if (type === undefined) this.begin(item);
      else this.element(type, item as JsonNumber);
    }
    return open.length === 0;
  }

  result(): Slice {
    return this.take();
  }

  /** Writes a scalar, or the head of a container. */
  private begin(json: Json): void {
    if (typeof json === 'string') {
      this.head(Major.text, json.length);
      this.text(json);
    } else if (json === null || typeof json === 'boolean') {
      this.head(Major.simple, json === null ? Info.null : json ? Info.true : Info.false);
    } else if (isObject(json)) {
      this.head(Major.map, json.length);
      this.open.push({ container: json, type: undefined, next: 0 });
    } else if (isArray(json)) {
      const type = elementTypeOf(json);
      if (type !== undefined) this.head(Major.tag, type.tag);
      this.head(type === undefined ? Major.array : Major.bytes, json.length * (type?.bytes ?? 1));
      this.open.push({ container: json, type, next: 0 });
    } else if (!isInteger(json)) {
      this.float(toDouble(json));
    } else if (json >= 0) {
      this.head(Major.unsigned, json);
    } else {
      this.head(Major.negative, typeof json === 'bigint' ? -1n - json : -1 - json);
    }
  }

  private element(type: ElementType, number: JsonNumber): void {
    type.write(this.reserve(type.bytes), typeof number === 'object' ? number.value : number, this.length);
    this.length += type.bytes;
  }

  private float(value: number): void {
    const precision = narrowestPrecision(value);
    if (precision === 'F16')
      this.length = this.start(Major.simple, Info.twoBytes).writeUInt16BE(halfToBits(value, precision), this.length);
    else if (precision === 'F64')
      this.length = this.start(Major.simple, Info.eightBytes).writeDoubleBE(value, this.length);
    else this.length = this.start(Major.simple, Info.fourBytes).writeFloatBE(value, this.length);
  }

  private head(major: number, argument: number | bigint): void {
    const small = Number(argument);
    if (small < Info.oneByte) this.start(major, small);
    else if (small < 2 ** 8) this.length = this.start(major, Info.oneByte).writeUInt8(small, this.length);
    else if (small < 2 ** 16) this.length = this.start(major, Info.twoBytes).writeUInt16BE(small, this.length);
    else if (small < 2 ** 32) this.length = this.start(major, Info.fourBytes).writeUInt32BE(small, this.length);
    else this.length = this.start(major, Info.eightBytes).writeBigUInt64BE(BigInt(argument), this.length);
  }

  /** Writes a head's first byte, and returns the buffer with room for the rest. */
  private start(major: number, info: number): Buffer {
    const buffer = this.reserve(MAX_HEAD_BYTES);
    buffer[this.length++] = (major << MAJOR_SHIFT) | info;
    return buffer;
  }
}

function elementTypeOf(array: JsonArray): ElementType | undefined {
  if (array.length === 0) return undefined;
  if (array.precision !== undefined) return FLOAT_TYPES[array.precision];
  if (!array.isOfIntegers) return undefined;
  let least: number | bigint = 0;
  let most: number | bigint = 0;
  for (let i = 0; i < array.length; i++) {
    const item = array.at(i) as number | bigint;
    if (item < least) least = item;
    if (item > most) most = item;
  }
  return INTEGER_TYPES.find(({ min, max }) => min <= least && most <= max);
}
