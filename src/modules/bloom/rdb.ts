/**
 * A Bloom filter in RedisBloom's two formats: the module value of an RDB file, and the chunks of BF.SCANDUMP.
 */

import { check, RdbError } from '../../rdb/format.ts';
import { moduleName, NAME_LETTERS, Tag, VERSION_BITS } from '../../rdb/modules.ts';
import type { RdbReader } from '../../rdb/reader.ts';
import { writeLongString } from '../../rdb/sliced-writer.ts';
import type { RdbWriter } from '../../rdb/writer.ts';
import type { Resources, Value } from '../../store/value.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { BloomFilter } from './bloom-filter.ts';
import { Bloom, isSoundShape, Layer, type LayerShape, MAX_FILTER_BYTES, MAX_HALVINGS } from './scalable-bloom.ts';

const TYPE_NAME = 'MBbloom--';
const VERSION = 4n;

/** Sizes not rounded to a power of two, and 64-bit hashes. Only filters from RedisBloom's first versions lack them. */
const MODERN = 0b101;
const NON_SCALING = 0b1000;
const MAX_EXPANSION = 2 ** 32 - 1;

/** The first chunk of a dump, in little-endian fields at these offsets: the filter, and then each layer. */
const Head = { count: 0, layers: 8, options: 12, expansion: 16, end: 20 } as const;
const Entry = {
  bytes: 0,
  bits: 8,
  count: 16,
  errorRate: 24,
  bitsPerItem: 32,
  probes: 40,
  capacity: 44,
  power: 52,
  end: 53,
} as const;

/** All that is stored of a layer but its bits. `power` is the old way to give its size, and zero in a modern one. */
interface LayerRecord extends LayerShape {
  readonly count: number;
  readonly bitLength: number;
  readonly power: number;
}

export function writeBloom(writer: RdbWriter, { bloom }: Pick<BloomFilter, 'bloom'>): void {
  const unsigned = (value: number): void => {
    writer.length(Tag.unsigned);
    writer.length(value);
  };
  const double = (value: number): void => {
    writer.length(Tag.double);
    writer.double(value);
  };
  const name = [...TYPE_NAME].reduce((id, letter) => (id << 6n) | BigInt(NAME_LETTERS.indexOf(letter)), 0n);
  writer.length((name << VERSION_BITS) | VERSION);
  [bloom.count, bloom.layers.length, optionsOf(bloom), bloom.expansion].forEach(unsigned);
  for (const { shape, count, bits } of bloom.layers) {
    unsigned(shape.capacity);
    double(shape.errorRate);
    unsigned(shape.probes);
    double(shape.bitsPerItem);
    unsigned(bits.length * 8);
    unsigned(0);
    writer.length(Tag.string);
    writeLongString(writer, Slice.of(bits));
    unsigned(count);
  }
  writer.length(Tag.end);
}

/** The Bloom filter is the one module type that resplica has. */
export function readModuleValue(reader: RdbReader, resources: Resources): Value {
  checkModuleId(BigInt(reader.uint64()));
  const field = (tag: number): RdbReader => {
    check(reader.length() === tag, 'a Bloom filter has a field of the wrong kind');
    return reader;
  };
  const unsigned = (): number => field(Tag.unsigned).length();
  const [count, layerCount, options, expansion] = [unsigned(), unsigned(), unsigned(), unsigned()];
  check(layerCount <= MAX_HALVINGS, 'a Bloom filter has too many layers');
  const layers = Array.from({ length: layerCount }, () => {
    const record = {
      capacity: unsigned(),
      errorRate: field(Tag.double).double(),
      probes: unsigned(),
      bitsPerItem: field(Tag.double).double(),
      bitLength: unsigned(),
      power: unsigned(),
    };
    const bits = field(Tag.string).string();
    return { record: { ...record, byteLength: bits.length, count: unsigned() }, bits };
  });
  field(Tag.end);
  const records = layers.map(({ record }) => record);
  const bloom = assemble(count, options, expansion, records);
  check(bloom !== undefined, 'a Bloom filter is damaged, larger than 512 MB, or of an obsolete kind');
  for (const [i, { bits }] of layers.entries()) bits.copyTo(bloom.layers[i].bits, 0);
  return new BloomFilter(resources, bloom);
}

export function encodeDumpHeader(bloom: Bloom): Slice {
  const header = Buffer.alloc(Head.end + bloom.layers.length * Entry.end);
  header.writeBigUInt64LE(BigInt(bloom.count), Head.count);
  header.writeUInt32LE(bloom.layers.length, Head.layers);
  header.writeUInt32LE(optionsOf(bloom), Head.options);
  header.writeUInt32LE(bloom.expansion, Head.expansion);
  bloom.layers.forEach(({ shape, count }, i) => {
    const entry = header.subarray(Head.end + i * Entry.end);
    entry.writeBigUInt64LE(BigInt(shape.byteLength), Entry.bytes);
    entry.writeBigUInt64LE(BigInt(shape.byteLength * 8), Entry.bits);
    entry.writeBigUInt64LE(BigInt(count), Entry.count);
    entry.writeDoubleLE(shape.errorRate, Entry.errorRate);
    entry.writeDoubleLE(shape.bitsPerItem, Entry.bitsPerItem);
    entry.writeUInt32LE(shape.probes, Entry.probes);
    entry.writeBigUInt64LE(BigInt(shape.capacity), Entry.capacity);
  });
  return Slice.of(header);
}

/** The filter that the header describes, with all its bits clear. Undefined if it is not a sound one. */
export function decodeDumpHeader(chunk: Slice): Bloom | undefined {
  const header = chunk.view();
  if (header.length < Head.end) return undefined;
  const layerCount = header.readUInt32LE(Head.layers);
  if (layerCount > MAX_HALVINGS || header.length !== Head.end + layerCount * Entry.end) return undefined;
  const records = Array.from({ length: layerCount }, (_, i): LayerRecord => {
    const entry = header.subarray(Head.end + i * Entry.end);
    return {
      byteLength: Number(entry.readBigUInt64LE(Entry.bytes)),
      bitLength: Number(entry.readBigUInt64LE(Entry.bits)),
      count: Number(entry.readBigUInt64LE(Entry.count)),
      errorRate: entry.readDoubleLE(Entry.errorRate),
      bitsPerItem: entry.readDoubleLE(Entry.bitsPerItem),
      probes: entry.readUInt32LE(Entry.probes),
      capacity: Number(entry.readBigUInt64LE(Entry.capacity)),
      power: entry[Entry.power],
    };
  });
  const count = Number(header.readBigUInt64LE(Head.count));
  return assemble(count, header.readUInt32LE(Head.options), header.readUInt32LE(Head.expansion), records);
}

/** Checks all that was declared before it allocates anything. */
function assemble(count: number, options: number, expansion: number, records: LayerRecord[]): Bloom | undefined {
  const total = (field: 'count' | 'capacity' | 'byteLength'): number => records.reduce((sum, r) => sum + r[field], 0);
  const scales = options === MODERN;
  const isSound =
    (scales ? expansion > 0 : options === (MODERN | NON_SCALING)) &&
    expansion <= MAX_EXPANSION &&
    records.length > 0 &&
    records.every((record) => isSoundShape(record) && record.bitLength === record.byteLength * 8 && !record.power) &&
    total('count') === count &&
    Number.isSafeInteger(count + total('capacity')) &&
    total('byteLength') <= MAX_FILTER_BYTES;
  if (!isSound) return undefined;
  const layers = records.map((record) => new Layer(record, record.count));
  return new Bloom(layers, expansion, scales);
}

function optionsOf(bloom: Bloom): number {
  return bloom.scales ? MODERN : MODERN | NON_SCALING;
}

function checkModuleId(id: bigint): void {
  const name = moduleName(id);
  if (name !== TYPE_NAME) throw new RdbError(`a value of the module type ${name}, which resplica does not have`);
  const version = BigInt.asUintN(Number(VERSION_BITS), id);
  check(
    version === VERSION,
    `a Bloom filter is in version ${version} of its format, and resplica reads only ${VERSION}`,
  );
}
