/** Untrusted CBOR to a tree. It reads what RedisJSON writes, which has no item of indefinite length. */
import { collectGarbage, measureHeap } from '../../../platform/heap.ts';
import { check } from '../../../rdb/format.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { INT64_MIN } from '../../../util/numbers/int64.ts';
import type { Precision } from '../floats.ts';
import { VALUE_BYTES, VALUES_PER_CHECK } from '../parser.ts';
import {
  ArrayNode,
  floatOf,
  integerOf,
  type Json,
  MAX_DEPTH,
  MAX_LENGTH,
  MAX_SHARED_NAMES,
  MAX_TEXT_BYTES,
  ObjectNode,
} from '../tree.ts';
import { isUtf8 } from '../utf8.ts';
import { FLOAT_TYPES, halfFromBits, INTEGER_TYPES, Info, MAJOR_SHIFT, Major } from './format.ts';

export const MALFORMED = 'a JSON document is malformed';
/** Shares of the heap: above the first it is collected, and what is left must be below the second. */
const TIGHT_SHARE = 0.8;
const FULL_SHARE = 0.75;
const INFO_MASK = (1 << MAJOR_SHIFT) - 1;

export function decodeCbor(bytes: Slice): Json {
  return new CborDecoder(bytes).item(1);
}

export function finiteFloat(value: number): Json {
  check(Number.isFinite(value), MALFORMED);
  return floatOf(value);
}

export function textOf(bytes: Slice): string {
  check(bytes.length <= MAX_TEXT_BYTES && isUtf8(bytes), MALFORMED);
  return bytes.toString();
}

class CborDecoder {
  private readonly buffer: Buffer;
  private position: number;
  private uncheckedValues = 0;
  /** The names of the latest object at each depth, which the next one there is likely to have too. */
  private readonly latestNames: string[][] = [];

  constructor(private readonly input: Slice) {
    this.buffer = input.buffer;
    this.position = input.start;
  }

  item(depth: number): Json {
    this.count(1);
    const first = this.buffer[this.skip(1)];
    const major = first >> MAJOR_SHIFT;
    if (major === Major.simple) return this.simple(first & INFO_MASK);
    const argument = this.argument(first & INFO_MASK);
    if (major === Major.unsigned) return argument;
    if (major === Major.negative) return negativeOf(argument);
    if (major === Major.text) return textOf(this.bytes(Number(argument)));
    check(depth < MAX_DEPTH && major !== Major.bytes, MALFORMED);
    if (major === Major.tag) return this.typedArray(argument);
    check(argument <= MAX_LENGTH, MALFORMED);
    return major === Major.map ? this.object(Number(argument), depth) : this.array(Number(argument), depth);
  }

  /** A byte of CBOR can stand for a hundred of heap, so a small payload could end the process. */
  private count(values: number): void {
    this.uncheckedValues += values;
    if (this.uncheckedValues < VALUES_PER_CHECK) return;
    const bytes = this.uncheckedValues * VALUE_BYTES;
    this.uncheckedValues = 0;
    if (fitsInHeap(bytes, TIGHT_SHARE)) return;
    collectGarbage();
    check(
      fitsInHeap(bytes, FULL_SHARE),
      "a JSON document does not fit in the heap. Node's --max-old-space-size sets its size",
    );
  }

  private array(length: number, depth: number): ArrayNode {
    const items: Json[] = [];
    while (items.length < length) items.push(this.item(depth + 1));
    return new ArrayNode(items.slice());
  }

  private object(length: number, depth: number): ObjectNode {
    const names: string[] = [];
    const values: Json[] = [];
    while (names.length < length) {
      const name = this.item(MAX_DEPTH);
      check(typeof name === 'string', MALFORMED);
      names.push(name);
      values.push(this.item(depth + 1));
    }
    const latest = this.latestNames[depth];
    if (latest?.length === length && length <= MAX_SHARED_NAMES && names.every((name, i) => name === latest[i])) {
      return new ObjectNode(latest, values.slice());
    }
    const object = ObjectNode.of(names.slice(), values.slice());
    this.latestNames[depth] = object.names;
    return object;
  }

  private typedArray(tag: number | bigint): ArrayNode {
    const precision = (Object.keys(FLOAT_TYPES) as Precision[]).find((each) => FLOAT_TYPES[each].tag === tag);
    const type = precision === undefined ? INTEGER_TYPES.find((each) => each.tag === tag) : FLOAT_TYPES[precision];
    const first = this.buffer[this.skip(1)];
    check(type !== undefined && first >> MAJOR_SHIFT === Major.bytes, MALFORMED);
    const { start, length } = this.bytes(Number(this.argument(first & INFO_MASK)));
    check(length % type.bytes === 0 && length / type.bytes <= MAX_LENGTH, MALFORMED);
    this.count(length / type.bytes);
    const items = Array.from({ length: length / type.bytes }, (_, i) => {
      const value = type.read(this.buffer, start + i * type.bytes);
      if (typeof value === 'bigint') return integerOf(value);
      return precision === undefined ? value : finiteFloat(value);
    });
    return ArrayNode.of(items, precision);
  }

  private simple(info: number): Json {
    const { buffer } = this;
    if (info === Info.twoBytes) return finiteFloat(halfFromBits(buffer.readUInt16BE(this.skip(2)), 'F16'));
    if (info === Info.fourBytes) return finiteFloat(buffer.readFloatBE(this.skip(4)));
    if (info === Info.eightBytes) return finiteFloat(buffer.readDoubleBE(this.skip(8)));
    check(info >= Info.false && info <= Info.null, MALFORMED);
    return info === Info.null ? null : info === Info.true;
  }

  private argument(info: number): number | bigint {
    if (info < Info.oneByte) return info;
    check(info <= Info.eightBytes, MALFORMED);
    if (info === Info.eightBytes) return integerOf(this.buffer.readBigUInt64BE(this.skip(8)));
    const size = 1 << (info - Info.oneByte);
    return this.buffer.readUIntBE(this.skip(size), size);
  }

  private bytes(length: number): Slice {
    const from = this.skip(length) - this.input.start;
    return this.input.sub(from, from + length);
  }

  /** Consumes so many bytes, and returns where they start. */
  private skip(length: number): number {
    check(length <= this.input.end - this.position, MALFORMED);
    this.position += length;
    return this.position - length;
  }
}

function fitsInHeap(bytes: number, share: number): boolean {
  const { used, limit } = measureHeap();
  return used + bytes <= limit * share;
}

function negativeOf(argument: number | bigint): number | bigint {
  const value = -1n - BigInt(argument);
  check(value >= INT64_MIN, MALFORMED);
  return integerOf(value);
}
