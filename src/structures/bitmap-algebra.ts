/**
 * Bitmaps combined bit by bit. In plain form, with zeros beyond the end of a source:
 *
 *     for (let i = 0; i < length; i++) result[i] = sources.map((source) => source[i]).reduce(operator);
 *
 * Here it is done 32 bits at a step. A typed array of words must be aligned, and a stored string is not, so the sources
 * are copied to aligned *blocks*, small enough to stay in the CPU's first cache. Each operator has a loop of its own,
 * since one loop that called them all would make a real call for every word. Unrolling saves a third of the time.
 *
 * A `BigInt64Array` would save another third in V8, once warm, but is seventy times slower in Bun.
 */
import type { Slice } from '../util/bytes/slice.ts';
import { copyBytes, widen } from '../util/bytes/slice.ts';

export const BIT_OPERATIONS = ['AND', 'OR', 'XOR', 'NOT', 'DIFF', 'DIFF1', 'ANDOR', 'ONE'] as const;
export type BitOperation = (typeof BIT_OPERATIONS)[number];

const BLOCK_BYTES = 16_384;

class Block {
  readonly bytes = widen(Buffer.allocUnsafeSlow(BLOCK_BYTES));
  readonly words = new Int32Array(this.bytes.buffer);

  /** Takes `length` bytes of the source from `at` on. */
  load({ buffer, start, end }: Slice, at: number, length: number): Int32Array {
    const present = Math.max(0, Math.min(length, end - start - at));
    if (present > 0) copyBytes(buffer, start + at, start + at + present, this.bytes, 0);
    if (present < length) this.bytes.fill(0, present, length);
    return this.words;
  }
}

/** Scratch space. It holds no state of a server, so servers can share it. */
const [RESULT, OPERAND, REPEATED] = [new Block(), new Block(), new Block()];

/** Fills `target`, which is as long as the longest source. */
export function combine(operation: BitOperation, sources: readonly Slice[], target: Slice): void {
  for (let at = 0; at < target.length; at += BLOCK_BYTES) {
    const length = Math.min(BLOCK_BYTES, target.length - at);
    combineBlock(operation, sources, at, length);
    copyBytes(RESULT.bytes, 0, length, target.buffer, target.start + at);
  }
}

function combineBlock(operation: BitOperation, sources: readonly Slice[], at: number, length: number): void {
  const count = (length + 3) >> 2;
  // These two set the first source against the union of the others, so they take it last.
  const first = operation === 'DIFF1' || operation === 'ANDOR' ? 1 : 0;
  const result = RESULT.load(sources[first], at, length);
  // Of two sources, the bits that are set only once are those that differ.
  const step = first === 1 ? or : STEPS[operation === 'ONE' && sources.length <= 2 ? 'XOR' : operation];
  if (step === onlyOnce) REPEATED.words.fill(0, 0, count);
  for (let i = first + 1; i < sources.length; i++) step(result, OPERAND.load(sources[i], at, length), count);
  if (first === 1) STEPS[operation](result, OPERAND.load(sources[0], at, length), count);
  if (operation === 'NOT') not(result, count);
}

/** Combines at least `count` words of `b` into `a`. */
type Step = (a: Int32Array, b: Int32Array, count: number) => void;

const STEPS: Readonly<Record<BitOperation, Step>> = {
  AND: and,
  OR: or,
  XOR: xor,
  NOT: xor,
  DIFF: andNot,
  DIFF1: andNot,
  ANDOR: and,
  ONE: onlyOnce,
};

function and(a: Int32Array, b: Int32Array, count: number): void {
  for (let i = 0; i < count; i += 4) {
    a[i] &= b[i];
    a[i + 1] &= b[i + 1];
    a[i + 2] &= b[i + 2];
    a[i + 3] &= b[i + 3];
  }
}

function or(a: Int32Array, b: Int32Array, count: number): void {
  for (let i = 0; i < count; i += 4) {
    a[i] |= b[i];
    a[i + 1] |= b[i + 1];
    a[i + 2] |= b[i + 2];
    a[i + 3] |= b[i + 3];
  }
}

function xor(a: Int32Array, b: Int32Array, count: number): void {
  for (let i = 0; i < count; i += 4) {
    a[i] ^= b[i];
    a[i + 1] ^= b[i + 1];
    a[i + 2] ^= b[i + 2];
    a[i + 3] ^= b[i + 3];
  }
}

function not(a: Int32Array, count: number): void {
  for (let i = 0; i < count; i += 4) {
    a[i] = ~a[i];
    a[i + 1] = ~a[i + 1];
    a[i + 2] = ~a[i + 2];
    a[i + 3] = ~a[i + 3];
  }
}

function andNot(a: Int32Array, b: Int32Array, count: number): void {
  for (let i = 0; i < count; i += 4) {
    a[i] &= ~b[i];
    a[i + 1] &= ~b[i + 1];
    a[i + 2] &= ~b[i + 2];
    a[i + 3] &= ~b[i + 3];
  }
}

/** A bit that is set for the second time drops out, and is barred from then on. */
function onlyOnce(a: Int32Array, b: Int32Array, count: number): void {
  const repeated = REPEATED.words;
  for (let i = 0; i < count; i++) {
    const once = a[i];
    const next = b[i];
    const barred = repeated[i] | (once & next);
    repeated[i] = barred;
    a[i] = (once | next) & ~barred;
  }
}
