/** A string as integers of any width up to 64 bits, at any bit offset. */
import { Args, integerIn } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Reply } from '../../protocol/reply.ts';
import { byteOf, readField, writeField } from '../../structures/bitmap.ts';
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';
import { INT64_MIN } from '../../util/numbers/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { bitOffsetOf } from './offset.ts';

type Overflow = 'WRAP' | 'SAT' | 'FAIL';

interface Operation {
  readonly action: 'GET' | 'SET' | 'INCRBY';
  readonly isSigned: boolean;
  readonly width: number;
  readonly offset: number;
  readonly operand: bigint;
  readonly overflow: Overflow;
}

interface Outcome {
  /** Some write did not fail. If all do, the string is still padded, but nobody is notified. */
  readonly isWritten: boolean;
  readonly isChanged: boolean;
}

const SIGNED = 'i'.charCodeAt(0);
const UNSIGNED = 'u'.charCodeAt(0);
const IN_FIELDS = '#'.charCodeAt(0);

const BAD_TYPE = new ReplyError(
  'ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.',
);
const BAD_OVERFLOW = new ReplyError('ERR Invalid OVERFLOW type specified');
const ONLY_GET = new ReplyError('ERR BITFIELD_RO only supports the GET subcommand');

export const bitfield = command({
  syntax:
    'BITFIELD key [GET encoding offset | [OVERFLOW <WRAP | SAT | FAIL>] ' +
    '<SET encoding offset value | INCRBY encoding offset increment> ...]',
  summary: 'Reads, writes and adds to integers of any width inside a string.',
  since: '3.2.0',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'access', 'update', 'variable_flags')],
  findKeys: (argv) => [
    { index: 1, flags: onlyReads(new Args(argv, 2)) ? ['RO', 'access'] : ['RW', 'access', 'update'] },
  ],
  run(call, args) {
    const key = args.next();
    const operations = parseOperations(call, args);
    const length = lengthWritten(operations);
    if (length === 0) return readFields(call, key, operations);
    const events: string[] = [];
    const write = (bytes: Slice): boolean => {
      const { isWritten, isChanged } = perform(operations, bytes, call.reply);
      if (isWritten) events.push('setbit');
      return isChanged;
    };
    const firstBit = operations.reduce((lowest, { offset }) => Math.min(lowest, offset), Infinity);
    call.db.editString(key, events, length, write, byteOf(firstBit));
  },
});

export const bitfieldRo = command({
  syntax: 'BITFIELD_RO key [GET encoding offset [GET encoding offset ...]]',
  summary: 'Reads integers of any width inside a string.',
  since: '6.0.0',
  arity: -2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run(call, args) {
    const key = args.next();
    const operations = parseOperations(call, args);
    if (lengthWritten(operations) > 0) throw ONLY_GET;
    readFields(call, key, operations);
  },
});

/** Whether the words are all whole GETs and OVERFLOWs. A malformed request counts as a write. */
function onlyReads(args: Args): boolean {
  while (!args.isDone) {
    if (args.accept('GET', 2)) args.take(2);
    else if (args.accept('OVERFLOW', 1)) args.next();
    else return false;
  }
  return true;
}

function readFields({ db, reply }: Call, key: Slice, operations: readonly Operation[]): void {
  perform(operations, db.readString(key) ?? EMPTY, reply);
}

function parseOperations(call: Call, args: Args): Operation[] {
  const operations: Operation[] = [];
  let overflow: Overflow = 'WRAP';
  while (!args.isDone) {
    if (args.accept('OVERFLOW', 1)) overflow = args.keyword(['WRAP', 'SAT', 'FAIL'], BAD_OVERFLOW);
    else operations.push(parseOperation(call, args, overflow));
  }
  return operations;
}

function parseOperation(call: Call, args: Args, overflow: Overflow): Operation {
  const action = args.keyword(['GET', 'SET', 'INCRBY']);
  if (args.remaining < (action === 'GET' ? 2 : 3)) throw SYNTAX;
  const type = args.next();
  const isSigned = startsWith(type, SIGNED);
  if (!isSigned && !startsWith(type, UNSIGNED)) throw BAD_TYPE;
  // A reply cannot carry an unsigned integer of 64 bits.
  const width = integerIn(type.sub(1), 1, isSigned ? 64 : 63, BAD_TYPE);
  const offsetWord = args.next();
  const offset = startsWith(offsetWord, IN_FIELDS)
    ? bitOffsetOf(call, offsetWord.sub(1), width)
    : bitOffsetOf(call, offsetWord);
  return { action, isSigned, width, offset, operand: action === 'GET' ? 0n : BigInt(args.int64()), overflow };
}

function startsWith(word: Slice, byte: number): boolean {
  return word.length > 0 && word.at(0) === byte;
}

/** The bytes that the string needs for the writes to fit. */
function lengthWritten(operations: readonly Operation[]): number {
  let length = 0;
  for (const { action, offset, width } of operations) {
    if (action !== 'GET') length = Math.max(length, byteOf(offset + width - 1) + 1);
  }
  return length;
}

function perform(operations: readonly Operation[], bytes: Slice, reply: Reply): Outcome {
  let isWritten = false;
  let isChanged = false;
  reply.array(operations.length);
  for (const operation of operations) {
    const { action, offset, width } = operation;
    const old = wrap(operation, readField(bytes, offset, width));
    const value = action === 'GET' ? old : applyOverflow(operation, wantedValue(operation, old));
    if (value === undefined) {
      reply.null();
      continue;
    }
    if (value !== old) writeField(bytes, offset, width, value);
    isWritten ||= action !== 'GET';
    isChanged ||= value !== old;
    reply.integer(action === 'INCRBY' ? value : old);
  }
  return { isWritten, isChanged };
}

/**
 * Redis's 64-bit arithmetic takes some negative operands of SET for huge ones, which then saturate upwards: all of
 * them in an unsigned field, and in a narrow signed field those that lie 2^63 or more below its maximum.
 */
function wantedValue({ action, isSigned, width, operand }: Operation, old: bigint): bigint {
  if (action === 'INCRBY') return old + operand;
  const seemsHuge = !isSigned || (width < 64 && operand < INT64_MIN + (1n << BigInt(width - 1)));
  return seemsHuge ? BigInt.asUintN(64, operand) : operand;
}

/** The value to store, or undefined if it does not fit and the operation is to fail. */
function applyOverflow(operation: Operation, value: bigint): bigint | undefined {
  const { isSigned, width, overflow } = operation;
  const wrapped = wrap(operation, value);
  if (wrapped === value || overflow === 'WRAP') return wrapped;
  if (overflow === 'FAIL') return undefined;
  const max = (1n << BigInt(isSigned ? width - 1 : width)) - 1n;
  return value > max ? max : wrap(operation, max + 1n);
}

function wrap({ isSigned, width }: Operation, value: bigint): bigint {
  return isSigned ? BigInt.asIntN(width, value) : BigInt.asUintN(width, value);
}
