/** What a vector's elements can be. A hash's field and a query's parameter hold them packed, in little-endian order. */
import type { Slice } from '../../../util/bytes/slice.ts';
import { type ElementType, FLOAT_TYPES, INTEGER_TYPES } from '../../json/cbor/format.ts';
import { type Precision, roundTo } from '../../json/floats.ts';

interface VectorElement extends Pick<ElementType, 'bytes' | 'read'> {
  /** What the type makes of a JSON number. Undefined if it has no such value. */
  narrow(value: number): number | undefined;
}

const float = (precision: Precision): VectorElement => ({
  ...FLOAT_TYPES[precision],
  narrow: (value) => roundTo(precision, value),
});

const integer = ({ bytes, read, min, max }: (typeof INTEGER_TYPES)[number]): VectorElement => ({
  bytes,
  read,
  narrow: (value) => (Number.isInteger(value) && value >= min && value <= max ? value : undefined),
});

/** In the order of their numbers in an RDB file. */
export const ELEMENT_TYPES = {
  FLOAT32: float('F32'),
  FLOAT64: float('F64'),
  BFLOAT16: float('BF16'),
  FLOAT16: float('F16'),
  INT8: integer(INTEGER_TYPES[0]),
  UINT8: integer(INTEGER_TYPES[1]),
};

export type ElementTypeName = keyof typeof ELEMENT_TYPES;
export const ELEMENT_TYPE_NAMES = Object.keys(ELEMENT_TYPES) as ElementTypeName[];

export function blobBytes({ type, dimension }: { type: ElementTypeName; dimension: number }): number {
  return ELEMENT_TYPES[type].bytes * dimension;
}

export function unpack({ buffer, start, length }: Slice, type: ElementTypeName): number[] {
  const { bytes, read } = ELEMENT_TYPES[type];
  const vector: number[] = [];
  for (let at = 0; at < length; at += bytes) vector.push(read(buffer, start + at) as number);
  return vector;
}
