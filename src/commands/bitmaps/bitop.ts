import { command } from '../../engine/command.ts';
import { keyAt, keysFrom } from '../../engine/key-specs.ts';
import { combineInto } from '../../structures/bitmap.ts';
import { EMPTY, Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';

const OPERATIONS = ['AND', 'OR', 'XOR', 'NOT', 'DIFF', 'DIFF1', 'ANDOR', 'ONE'] as const;

type Operation = (typeof OPERATIONS)[number];
type Operator = (a: number, b: number) => number;

const and: Operator = (a, b) => a & b;
const or: Operator = (a, b) => a | b;
const xor: Operator = (a, b) => a ^ b;
const onlyFirst: Operator = (a, b) => a & ~b;
const onlySecond: Operator = (a, b) => ~a & b;

/** The operations that set the first source against the union of the others, which is their first operand here. */
const AGAINST_OTHERS: Partial<Record<Operation, Operator>> = { DIFF: onlySecond, DIFF1: onlyFirst, ANDOR: and };

const NOT_NEEDS_ONE = new ReplyError('ERR BITOP NOT must be called with a single source key.');

export const bitop = command({
  syntax: 'BITOP <AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE> destkey key [key ...]',
  summary: 'Combines strings bit by bit and stores the result. The shorter ones count as padded with zeros.',
  since: '2.6.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(2, 'OW', 'update'), keysFrom(3, 'RO', 'access')],
  run({ db, reply }, args) {
    const operation = args.keyword(OPERATIONS);
    const destination = args.next();
    if (operation === 'NOT' && args.remaining > 1) throw NOT_NEEDS_ONE;
    if (operation in AGAINST_OTHERS && args.remaining < 2) {
      throw new ReplyError(`ERR BITOP ${operation} must be called with at least two source keys.`);
    }
    const sources = args.rest().map((key) => db.readString(key) ?? EMPTY);
    const length = sources.reduce((longest, source) => Math.max(longest, source.length), 0);
    if (length === 0) db.delete(destination);
    else db.put(destination, compute(operation, sources, length), 'set', { raw: true });
    reply.integer(length);
  },
});

function compute(operation: Operation, sources: readonly Slice[], length: number): Slice {
  const againstOthers = AGAINST_OTHERS[operation];
  if (againstOthers !== undefined)
    return fold(fold(filled(length, 0), sources.slice(1), or), [sources[0]], againstOthers);
  if (operation === 'AND') return fold(filled(length, 0xff), sources, and);
  if (operation === 'NOT') return fold(filled(length, 0xff), sources, xor);
  if (operation === 'ONE') return inExactlyOne(sources, length);
  return fold(filled(length, 0), sources, operation === 'OR' ? or : xor);
}

/** A bit that is set in several sources drops out of their running XOR at the second, and is barred from then on. */
function inExactlyOne(sources: readonly Slice[], length: number): Slice {
  const odd = filled(length, 0);
  const repeated = filled(length, 0);
  const dropped = filled(length, 0);
  for (const source of sources) {
    combineInto(odd, source, xor);
    const span = dropped.sub(0, source.length);
    source.copyTo(span.buffer, 0);
    combineInto(span, odd.sub(0, source.length), onlyFirst);
    combineInto(repeated, span, or);
  }
  return fold(odd, [repeated], onlyFirst);
}

function fold(result: Slice, sources: readonly Slice[], operator: Operator): Slice {
  for (const source of sources) combineInto(result, source, operator);
  return result;
}

function filled(length: number, byte: number): Slice {
  return Slice.of(Buffer.allocUnsafe(length).fill(byte));
}
