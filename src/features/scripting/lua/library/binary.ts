/** Numbers as the bytes of a string, for `struct` and `cmsgpack`. */
import { toUnsigned } from '../numbers.ts';

/** Up to this many bytes, an integer is exact in a double all the way. */
const EXACT_BYTES = 6;
const SIGN_BIT = 0x80;
const FLOAT = new DataView(new ArrayBuffer(8));

/** The low bytes of the value's 64 bits. Any further bytes are zero. */
export function integerBytes(value: number, size: number, isLittleEndian: boolean): string {
  const isSmall = size <= 4 && Number.isSafeInteger(value);
  const bits = isSmall ? 0n : toUnsigned(value);
  let bytes = '';
  for (let i = 0; i < size; i++) {
    const byte = String.fromCharCode(isSmall ? (value >> (8 * i)) & 0xff : Number((bits >> BigInt(8 * i)) & 0xffn));
    bytes = isLittleEndian ? bytes + byte : byte + bytes;
  }
  return bytes;
}

export function readInteger(
  data: string,
  start: number,
  size: number,
  isLittleEndian: boolean,
  isSigned: boolean,
): number {
  const byteAt = (i: number): number => data.charCodeAt(start + (isLittleEndian ? size - 1 - i : i));
  if (size <= EXACT_BYTES) {
    let value = isSigned && size > 0 && byteAt(0) >= SIGN_BIT ? -1 : 0;
    for (let i = 0; i < size; i++) value = value * 0x100 + byteAt(i);
    return value;
  }
  let bits = 0n;
  for (let i = 0; i < size; i++) bits = (bits << 8n) | BigInt(byteAt(i));
  return Number(isSigned ? BigInt.asIntN(Math.min(8 * size, 64), bits) : BigInt.asUintN(64, bits));
}

export function floatBytes(value: number, size: number, isLittleEndian: boolean): string {
  const bytes = Buffer.allocUnsafe(size);
  if (size === 4) bytes.writeFloatBE(value);
  else bytes.writeDoubleBE(value);
  if (Number.isNaN(value)) bytes[0] |= SIGN_BIT;
  return (isLittleEndian ? bytes.reverse() : bytes).toString('latin1');
}

export function readFloat(data: string, start: number, size: number, isLittleEndian: boolean): number {
  for (let i = 0; i < size; i++) FLOAT.setUint8(i, data.charCodeAt(start + i));
  return size === 4 ? FLOAT.getFloat32(0, isLittleEndian) : FLOAT.getFloat64(0, isLittleEndian);
}
