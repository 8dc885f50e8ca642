/** The `struct` module: values to and from the bytes of a C structure, on a little-endian 64-bit machine. */

import { BuiltinError } from '../errors.ts';
import { allocate, OBJECT_BYTES } from '../memory.ts';
import { asNumber, toUnsigned } from '../numbers.ts';
import { beforeZero, type LuaValue, type Values } from '../values.ts';
import { int64At, type Library, MAX_VALUES, numberAt, stringAt } from './arguments.ts';
import { floatBytes, integerBytes, readFloat, readInteger } from './binary.ts';

const OPTION = /[iIc!]\d*|./gs;
const SIZES: Readonly<Record<string, number>> = {
  b: 1,
  B: 1,
  h: 2,
  H: 2,
  l: 8,
  L: 8,
  T: 8,
  i: 4,
  I: 4,
  f: 4,
  d: 8,
  x: 1,
  c: 1,
  s: 0,
};
const MAX_INTEGER_BYTES = 32;
const NATIVE_ALIGNMENT = 8;

interface Member {
  readonly letter: string;
  readonly size: number;
  readonly alignment: number;
  readonly isLittleEndian: boolean;
}

export function structLibrary(): Library {
  return { pack, unpack, size };
}

/** One at a time, so that a fault in the format is reported only after those in the values before it. */
function* members(format: string): Generator<Member> {
  let isLittleEndian = true;
  let maxAlignment = 1;
  for (const [option] of beforeZero(format).matchAll(OPTION)) {
    const letter = option[0];
    const number = option.length > 1 ? Number(option.slice(1)) : undefined;
    if (number !== undefined && number >= 2 ** 31) throw new BuiltinError('integral size overflow');
    if (letter === '<' || letter === '>') {
      isLittleEndian = letter === '<';
    } else if (letter === '!') {
      maxAlignment = number ?? NATIVE_ALIGNMENT;
      if (!Number.isInteger(Math.log2(maxAlignment))) throw new BuiltinError(`alignment ${number} is not a power of 2`);
    } else if (letter !== ' ') {
      const size = number ?? SIZES[letter];
      if (size === undefined) throw new BuiltinError(`invalid format option '${letter}'`, 0);
      if (letter !== 'c' && size > MAX_INTEGER_BYTES) {
        throw new BuiltinError(`integral size ${size} is larger than limit of ${MAX_INTEGER_BYTES}`);
      }
      yield { letter, size, alignment: letter === 'c' ? 1 : Math.min(size || 1, maxAlignment), isLittleEndian };
    }
  }
}

function padding(offset: number, { alignment }: Member): number {
  return (alignment - (offset & (alignment - 1))) & (alignment - 1);
}

function pack(given: Values): string {
  // The first value that is missing is reported as a nil.
  const args = [...given, undefined];
  let bytes = '';
  let index = 1;
  for (const member of members(stringAt(given, 0))) {
    allocate(2 * OBJECT_BYTES);
    bytes += '\0'.repeat(padding(bytes.length, member));
    bytes += member.letter === 'x' ? '\0' : packMember(member, args, index++);
  }
  return bytes;
}

function packMember({ letter, size, isLittleEndian }: Member, args: Values, index: number): string {
  if (letter === 'f' || letter === 'd') return floatBytes(numberAt(args, index), size, isLittleEndian);
  if (letter !== 'c' && letter !== 's') return integerBytes(numberAt(args, index), size, isLittleEndian);
  const text = stringAt(args, index);
  if (text.length < size) throw new BuiltinError('string too short', index + 1);
  return letter === 's' ? `${text}\0` : text.slice(0, size || text.length);
}

function unpack(args: Values): Values {
  const format = stringAt(args, 0);
  const data = stringAt(args, 1);
  let offset = int64At(args, 2, 1) - 1;
  if (offset === -1) throw new BuiltinError('offset must be 1 or greater', 2);
  const values: LuaValue[] = [];
  const take = (length: number): number => {
    if (offset < 0 || length < 0 || offset + length > data.length) throw new BuiltinError('data string too short', 1);
    offset += length;
    return offset - length;
  };
  // An offset past the end is reported before any fault in the format, except a bad size in its first option.
  if (/^[^iIc\0]/.test(format)) take(0);
  for (const member of members(format)) {
    const { letter, size, isLittleEndian } = member;
    offset += padding(offset, member);
    const start = take(size);
    if (values.length + args.length + 2 > MAX_VALUES) throw new BuiltinError('stack overflow (too many results)');
    if (letter === 'f' || letter === 'd') {
      values.push(readFloat(data, start, size, isLittleEndian));
    } else if (letter === 'c') {
      if (size === 0) take(previousSize(values));
      values.push(data.slice(start, offset));
    } else if (letter === 's') {
      offset = data.indexOf('\0', start) + 1;
      if (offset === 0) throw new BuiltinError('unfinished string in data');
      values.push(data.slice(start, offset - 1));
    } else if (letter !== 'x') {
      values.push(readInteger(data, start, size, isLittleEndian, letter >= 'a'));
    }
  }
  return [...values, offset + 1];
}

/** `c0` takes the value before it for its length. */
function previousSize(values: LuaValue[]): number {
  const length = asNumber(values.pop());
  if (length === undefined) throw new BuiltinError("format 'c0' needs a previous size");
  return Number(toUnsigned(length));
}

function size(args: Values): number {
  let total = 0;
  for (const member of members(stringAt(args, 0))) {
    if (member.letter === 's') throw new BuiltinError("option 's' has no fixed size", 0);
    if (member.letter === 'c' && member.size === 0) throw new BuiltinError("option 'c0' has no fixed size", 0);
    total += padding(total, member) + member.size;
  }
  return total;
}
