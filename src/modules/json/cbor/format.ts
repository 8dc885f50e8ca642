/**
 * CBOR (RFC 8949), in which RedisJSON saves a document. Each item starts with a *head*: three bits of major type, and
 * an argument (a value, a length or a tag) in the other five bits or in the 1, 2, 4 or 8 bytes that follow.
 * An array of numbers of one kind is a *typed array* (RFC 8746): a tag, and a byte string of little-endian numbers.
 */
import { HALF_FORMATS, type Precision } from '../floats.ts';

export const Major = { unsigned: 0, negative: 1, bytes: 2, text: 3, array: 4, map: 5, tag: 6, simple: 7 } as const;
export const MAJOR_SHIFT = 5;
/** The five bits, where they are not the argument itself. Under `simple`, the three wider ones are floats. */
export const Info = {
  false: 20,
  true: 21,
  null: 22,
  oneByte: 24,
  twoBytes: 25,
  fourBytes: 26,
  eightBytes: 27,
} as const;

export interface ElementType {
  readonly tag: number;
  readonly bytes: number;
  read(buffer: Buffer, at: number): number | bigint;
  write(buffer: Buffer, value: number | bigint, at: number): void;
}

export interface IntegerType extends ElementType {
  readonly min: number | bigint;
  readonly max: number | bigint;
}

/** From the narrowest up. */
export const INTEGER_TYPES: readonly IntegerType[] = [
  signed(72, 1),
  unsigned(64, 1),
  signed(77, 2),
  unsigned(69, 2),
  signed(78, 4),
  unsigned(70, 4),
  {
    tag: 79,
    bytes: 8,
    min: -(2n ** 63n),
    max: 2n ** 63n - 1n,
    read: (buffer, at) => buffer.readBigInt64LE(at),
    write: (buffer, value, at) => buffer.writeBigInt64LE(BigInt(value), at),
  },
  {
    tag: 71,
    bytes: 8,
    min: 0,
    max: 2n ** 64n - 1n,
    read: (buffer, at) => buffer.readBigUInt64LE(at),
    write: (buffer, value, at) => buffer.writeBigUInt64LE(BigInt(value), at),
  },
];

/** The RFC has no tag for bfloat16, so that one is RedisJSON's own. */
export const FLOAT_TYPES: Readonly<Record<Precision, ElementType>> = {
  F16: half(84, 'F16'),
  BF16: half(0x10000, 'BF16'),
  F32: {
    tag: 85,
    bytes: 4,
    read: (buffer, at) => buffer.readFloatLE(at),
    write: (buffer, value, at) => buffer.writeFloatLE(Number(value), at),
  },
  F64: {
    tag: 86,
    bytes: 8,
    read: (buffer, at) => buffer.readDoubleLE(at),
    write: (buffer, value, at) => buffer.writeDoubleLE(Number(value), at),
  },
};

const HALF_SIGN = 0x8000;

/** Of a value that the precision holds exactly. A normal number's leading 1 carries into the exponent's field. */
export function halfToBits(value: number, precision: 'F16' | 'BF16'): number {
  const { fractionBits, minExponent } = HALF_FORMATS[precision];
  const size = Math.abs(value);
  const exponent = Math.max(Math.floor(Math.log2(size)), minExponent);
  const sign = value < 0 || Object.is(value, -0) ? HALF_SIGN : 0;
  return sign + ((exponent - minExponent) << fractionBits) + size / 2 ** (exponent - fractionBits);
}

/** NaN comes out as an infinity. */
export function halfFromBits(bits: number, precision: 'F16' | 'BF16'): number {
  const { fractionBits, minExponent, max } = HALF_FORMATS[precision];
  const magnitude = bits & ~HALF_SIGN;
  const scale = Math.max((magnitude >> fractionBits) - 1, 0);
  const size = (magnitude - (scale << fractionBits)) * 2 ** (scale + minExponent - fractionBits);
  return (bits & HALF_SIGN ? -1 : 1) * (size > max ? Infinity : size);
}

function half(tag: number, precision: 'F16' | 'BF16'): ElementType {
  return {
    tag,
    bytes: 2,
    read: (buffer, at) => halfFromBits(buffer.readUInt16LE(at), precision),
    write: (buffer, value, at) => buffer.writeUInt16LE(halfToBits(Number(value), precision), at),
  };
}

function signed(tag: number, bytes: number): IntegerType {
  return {
    tag,
    bytes,
    min: -(256 ** bytes / 2),
    max: 256 ** bytes / 2 - 1,
    read: (buffer, at) => buffer.readIntLE(at, bytes),
    write: (buffer, value, at) => buffer.writeIntLE(Number(value), at, bytes),
  };
}

function unsigned(tag: number, bytes: number): IntegerType {
  return {
    tag,
    bytes,
    min: 0,
    max: 256 ** bytes - 1,
    read: (buffer, at) => buffer.readUIntLE(at, bytes),
    write: (buffer, value, at) => buffer.writeUIntLE(Number(value), at, bytes),
  };
}
