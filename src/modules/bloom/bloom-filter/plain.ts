/** A Bloom filter's plain form. A filter does not keep its items, so the form is its parameters and its bits. */
import {
  asBoolean,
  asBytes,
  asInteger,
  asItems,
  asNumber,
  asRecord,
  checkPlain,
  type Plain,
} from '../../../store/plain.ts';
import { Bloom, type StoredLayer } from './scalable-bloom.ts';

export function bloomToPlain({ expansion, scales, layers }: Bloom): Plain {
  return {
    expansion,
    scales,
    layers: layers.map(({ shape: { capacity, errorRate, bitsPerItem, probes }, count, bits }) => {
      return { capacity, errorRate, bitsPerItem, probes, count, bits: Buffer.from(bits) };
    }),
  };
}

export function bloomFromPlain(plain: unknown): Bloom {
  const { expansion, scales, layers } = asRecord(plain, 'a Bloom filter', ['expansion', 'scales', 'layers']);
  const bloom = Bloom.restore(
    asItems(layers, 'layers').map(layerFromPlain),
    asInteger(expansion, 'expansion'),
    asBoolean(scales, 'scales'),
  );
  checkPlain(bloom !== undefined, 'a Bloom filter', 'consistent, and no larger than 512 MB');
  return bloom;
}

function layerFromPlain(plain: unknown): StoredLayer {
  const layer = asRecord(plain, 'a layer', ['capacity', 'errorRate', 'bitsPerItem', 'probes', 'count', 'bits']);
  const bits = asBytes(layer.bits, 'bits');
  return {
    capacity: asInteger(layer.capacity, 'capacity'),
    errorRate: asNumber(layer.errorRate, 'errorRate'),
    bitsPerItem: asNumber(layer.bitsPerItem, 'bitsPerItem'),
    probes: asInteger(layer.probes, 'probes'),
    count: asInteger(layer.count, 'count'),
    byteLength: bits.length,
    bits,
  };
}
