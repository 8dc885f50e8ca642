/**
 * A HyperLogLog counts distinct elements in at most 12 KB, with a standard error of 0.81%.
 *
 * Among n random hashes, the longest run of trailing zeros is about log2(n), and adding an element again changes
 * nothing. One such record is far too noisy, so 14 bits of the hash choose one of 16384 *registers*, and each keeps
 * the highest *rank* (zeros plus one) that it has seen in the other 50. A union is the maximum, register by register.
 *
 * It is no type of its own but a string, which GET and SET can carry to and from Redis:
 *
 *     | "HYLL" | encoding | 3 unused | cached count: 8, little-endian | registers |
 *
 * The registers start *sparse* (see hyperloglog-sparse.ts) and turn *dense* for good, at six bits each, when that form
 * grows too long. The top bit of the cached count says that it is stale. Any client can overwrite the bytes, so
 * nothing here trusts them.
 */

import { Slice, widen } from '../util/bytes/slice.ts';
import { murmur64 } from '../util/hashes/murmur64.ts';
import { INT64_MIN, type Int64, readInt64, toInt64, writeInt64 } from '../util/numbers/int64.ts';
import { ReplyError } from '../util/reply-error.ts';
import {
  denseHistogram,
  INDEX_BITS,
  mergeDense,
  packDense,
  Ranks,
  REGISTER_BITS,
  REGISTER_MASK,
  REGISTERS,
} from './hyperloglog-dense.ts';
import { estimate, MAX_RANK } from './hyperloglog-estimate.ts';
import {
  encodeRun,
  forEachRun,
  locate,
  MAX_SPARSE_VALUE,
  type Run,
  replaceRun,
  splitRun,
} from './hyperloglog-sparse.ts';

const HASH_SEED = { high: 0, low: 0xadc83b19 | 0 };

const MAGIC = Slice.from('HYLL');
const ENCODING = 4;
const CACHED_COUNT = 8;
const STALE_BYTE = 15;
const STALE = 0x80;
const HEADER_BYTES = 16;
const DENSE = 0;
const SPARSE = 1;
const DENSE_BYTES = HEADER_BYTES + (REGISTERS * REGISTER_BITS) / 8;
/** Room for a few edits after a sparse string has been copied. */
const SPARE_BYTES = 64;

const NOT_A_HYPERLOGLOG = new ReplyError('WRONGTYPE Key is not a valid HyperLogLog string value.');
const CORRUPT = new ReplyError('INVALIDOBJ Corrupted HLL object detected');

export class HyperLogLog {
  /** An edit that changes the length cannot be made in borrowed bytes. They are copied first, and this says so. */
  isCopy = false;

  constructor(public bytes: Slice) {
    const isWhole = bytes.length >= HEADER_BYTES && MAGIC.isAt(bytes.buffer, bytes.start);
    const isKnown = isWhole && (this.isDense ? bytes.length === DENSE_BYTES : bytes.at(ENCODING) === SPARSE);
    if (!isKnown) throw NOT_A_HYPERLOGLOG;
  }

  static empty(): HyperLogLog {
    const bytes = widen(Buffer.from([...Buffer.alloc(HEADER_BYTES), ...encodeRun(0, REGISTERS)]));
    MAGIC.copyTo(bytes, 0);
    bytes[ENCODING] = SPARSE;
    return new HyperLogLog(Slice.of(bytes));
  }

  get isDense(): boolean {
    return this.bytes.at(ENCODING) === DENSE;
  }

  get cachedCount(): Int64 | undefined {
    const { buffer, start } = this.bytes;
    return buffer[start + STALE_BYTE] & STALE ? undefined : readInt64(buffer, start + CACHED_COUNT);
  }

  /** Counts anew, and caches the answer. */
  recount(): Int64 {
    const count = this.isDense ? countOf(denseHistogram(this.bytes.sub(HEADER_BYTES))) : this.countSparse();
    writeInt64(this.bytes.buffer, this.bytes.start + CACHED_COUNT, count);
    return count;
  }

  markStale(): void {
    this.bytes.buffer[this.bytes.start + STALE_BYTE] |= STALE;
  }

  /** Says whether a register changed. */
  add(element: Slice, maxSparseBytes: number): boolean {
    const { high, low } = murmur64(element, HASH_SEED);
    const rest = (high >>> 0) * 2 ** (32 - INDEX_BITS) + (low >>> INDEX_BITS);
    return this.raise(low & (REGISTERS - 1), rankOf(rest), maxSparseBytes);
  }

  /** Makes a register hold at least `rank`, and says whether it changed. */
  raise(register: number, rank: number, maxSparseBytes: number): boolean {
    const isRaised = this.isDense ? this.raiseDense(register, rank) : this.raiseSparse(register, rank, maxSparseBytes);
    if (isRaised) this.markStale();
    return isRaised;
  }

  /** Raises each of `ranks` to this one's register. */
  mergeInto(ranks: Ranks): void {
    if (this.isDense) {
      mergeDense(this.bytes.sub(HEADER_BYTES), ranks);
      return;
    }
    const { bytes } = ranks;
    this.forEachCheckedRun((value, first, length) => {
      if (value > 0) for (let i = first; i < first + length; i++) bytes[i] = Math.max(bytes[i], value);
    });
  }

  /** Takes on the ranks of a union that it is a part of. */
  raiseAll(ranks: Ranks, maxSparseBytes: number): void {
    const own = this.isDense ? ranks : this.ranks();
    // A sparse form depends on the order of its edits, so those are made one by one.
    for (let i = ranks.nextInUse(0); i < REGISTERS && !this.isDense; i = ranks.nextInUse(i + 1)) {
      if (ranks.bytes[i] > own.bytes[i]) this.raiseSparse(i, ranks.bytes[i], maxSparseBytes);
    }
    if (this.isDense) packDense(ranks, this.bytes.sub(HEADER_BYTES));
    this.markStale();
  }

  /** Says whether it was sparse. */
  makeDense(): boolean {
    if (this.isDense) return false;
    const ranks = this.ranks();
    const dense = widen(Buffer.alloc(DENSE_BYTES));
    this.bytes.sub(0, HEADER_BYTES).copyTo(dense, 0);
    dense[ENCODING] = DENSE;
    this.bytes = Slice.of(dense);
    this.isCopy = true;
    packDense(ranks, this.bytes.sub(HEADER_BYTES));
    return true;
  }

  /** The runs of the sparse form, unvalidated. */
  runs(): Run[] {
    const runs: Run[] = [];
    forEachRun(this.bytes.sub(HEADER_BYTES), (value, length, width) => runs.push({ value, length, width }));
    return runs;
  }

  ranks(): Ranks {
    const ranks = new Ranks();
    this.mergeInto(ranks);
    return ranks;
  }

  private countSparse(): Int64 {
    const histogram = new Uint32Array(REGISTER_MASK + 1);
    this.forEachCheckedRun((value, _, length) => {
      histogram[value] += length;
    });
    return countOf(histogram);
  }

  private forEachCheckedRun(visit: (value: number, first: number, length: number) => void): void {
    let covered = 0;
    forEachRun(this.bytes.sub(HEADER_BYTES), (value, length) => {
      if (covered + length > REGISTERS) throw CORRUPT;
      visit(value, covered, length);
      covered += length;
    });
    if (covered !== REGISTERS) throw CORRUPT;
  }

  private raiseSparse(register: number, rank: number, maxSparseBytes: number): boolean {
    if (rank > MAX_SPARSE_VALUE) return this.makeDense() && this.raiseDense(register, rank);
    const location = locate(this.bytes.sub(HEADER_BYTES), register);
    if (location === undefined) throw CORRUPT;
    if (location.value >= rank) return false;
    const pieces = splitRun(location, register, rank);
    const growth = pieces.length - location.width;
    if (growth > 0 && this.bytes.length + growth > maxSparseBytes) {
      return this.makeDense() && this.raiseDense(register, rank);
    }
    this.makeRoom(pieces.length);
    const { buffer, end } = replaceRun(this.bytes.sub(HEADER_BYTES), location, pieces);
    this.bytes = new Slice(buffer, 0, end);
    return true;
  }

  private makeRoom(extra: number): void {
    const { bytes } = this;
    if (this.isCopy && bytes.end + extra <= bytes.buffer.length) return;
    this.bytes = new Slice(widen(Buffer.allocUnsafe(bytes.length + SPARE_BYTES)), 0, bytes.length);
    bytes.copyTo(this.bytes.buffer, 0);
    this.isCopy = true;
  }

  /** Registers fill each byte from its low end, and half of them run over into the next. */
  private denseRegister(register: number): number {
    const { buffer, start } = this.bytes;
    const at = start + HEADER_BYTES + ((register * REGISTER_BITS) >> 3);
    const shift = (register * REGISTER_BITS) & 7;
    const overflow = shift + REGISTER_BITS > 8 ? buffer[at + 1] : 0;
    return ((buffer[at] | (overflow << 8)) >> shift) & REGISTER_MASK;
  }

  private raiseDense(register: number, rank: number): boolean {
    const old = this.denseRegister(register);
    if (old >= rank) return false;
    const { buffer, start } = this.bytes;
    const at = start + HEADER_BYTES + ((register * REGISTER_BITS) >> 3);
    const flips = (old ^ rank) << ((register * REGISTER_BITS) & 7);
    buffer[at] ^= flips;
    if (flips > 0xff) buffer[at + 1] ^= flips >> 8;
    return true;
  }
}

/** The count of a union that `mergeInto` has gathered. */
export function countRanks(ranks: Ranks): Int64 {
  return countOf(ranks.histogram());
}

/** Only forged registers give an estimate beyond 64 bits. Redis then answers with the lowest integer. */
function countOf(histogram: Uint32Array): Int64 {
  const count = estimate(histogram, REGISTERS);
  return (Number.isFinite(count) ? toInt64(BigInt(count)) : undefined) ?? INT64_MIN;
}

/** The position of the lowest one among 50 bits, counted from 1. */
function rankOf(bits: number): number {
  if (bits === 0) return MAX_RANK;
  const low = bits | 0;
  return low === 0 ? 32 + rankOf(bits / 2 ** 32) : 32 - Math.clz32(low & -low);
}
