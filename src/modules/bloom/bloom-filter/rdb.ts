/**
 * A Bloom filter in RedisBloom's two formats: the module value of an RDB file, and the chunks of BF.SCANDUMP.
 */

import { check } from '../../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../../rdb/module-format.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { Bloom, type BloomView, MAX_HALVINGS, type StoredLayer } from './scalable-bloom.ts';

/** Sizes not rounded to a power of two, and 64-bit hashes. Only filters from RedisBloom's first versions lack them. */
const MODERN = 0b101;
const NON_SCALING = 0b1000;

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

/** `power` is the old way to give a layer's size, and zero in a modern one. */
interface LayerRecord extends StoredLayer {
  readonly bitLength: number;
  readonly power: number;
}

export function saveBloom(writer: ModuleWriter, bloom: Bloom): void {
  for (const field of [bloom.count, bloom.layers.length, optionsOf(bloom), bloom.expansion]) writer.unsigned(field);
  for (const { shape, count, bits } of bloom.layers) {
    writer.unsigned(shape.capacity);
    writer.double(shape.errorRate);
    writer.unsigned(shape.probes);
    writer.double(shape.bitsPerItem);
    writer.unsigned(bits.length * 8);
    writer.unsigned(0);
    writer.longString(Slice.of(bits));
    writer.unsigned(count);
  }
}

export function loadBloom(reader: ModuleReader): Bloom {
  const [count, layerCount, options, expansion] = Array.from({ length: 4 }, () => reader.unsigned());
  check(layerCount <= MAX_HALVINGS, 'a Bloom filter has too many layers');
  const records = Array.from({ length: layerCount }, (): LayerRecord => {
    const fields = {
      capacity: reader.unsigned(),
      errorRate: reader.double(),
      probes: reader.unsigned(),
      bitsPerItem: reader.double(),
      bitLength: reader.unsigned(),
      power: reader.unsigned(),
      bits: reader.string(),
      count: reader.unsigned(),
    };
    return { ...fields, byteLength: fields.bits.length };
  });
  const bloom = assemble(count, options, expansion, records);
  check(bloom !== undefined, 'a Bloom filter is damaged, larger than 512 MB, or of an obsolete kind');
  return bloom;
}

export function encodeDumpHeader(bloom: BloomView): Slice {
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

function assemble(count: number, options: number, expansion: number, records: LayerRecord[]): Bloom | undefined {
  const isConsistent =
    (options === MODERN || options === (MODERN | NON_SCALING)) &&
    records.every(({ bitLength, byteLength, power }) => bitLength === byteLength * 8 && power === 0) &&
    records.reduce((sum, record) => sum + record.count, 0) === count;
  return isConsistent ? Bloom.restore(records, expansion, options === MODERN) : undefined;
}

function optionsOf(bloom: BloomView): number {
  return bloom.scales ? MODERN : MODERN | NON_SCALING;
}
