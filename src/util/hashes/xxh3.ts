/**
 * Yann Collet's XXH3, in its 64-bit form with the default secret and no seed: the hash that DIGEST gives.
 *
 * It is several hashes, chosen by length. A short input is mixed with parts of a fixed 192-byte *secret* in a few
 * multiplications. A long one goes, a 64-byte *stripe* at a time, into eight *lanes* that are folded at the end.
 */
import type { Slice } from '../bytes/slice.ts';

const SECRET_HEX =
  'b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79e64eccc0e578825ad07dccff7221' +
  'b8084674f743248ee03590e6813a264c3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8' +
  'a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364eac5ac8334d3ebc3c581a0fffa1363eb' +
  '170ddd51b7f0da49d316552629d4689e2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e';
const SECRET = new DataView(Uint8Array.from(Buffer.from(SECRET_HEX, 'hex')).buffer);

const PRIME32_1 = 0x9e3779b1n;
const PRIME32_2 = 0x85ebca77n;
const PRIME32_3 = 0xc2b2ae3dn;
const PRIME64_1 = 0x9e3779b185ebca87n;
const PRIME64_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME64_3 = 0x165667b19e3779f9n;
const PRIME64_4 = 0x85ebca77c2b2ae63n;
const PRIME64_5 = 0x27d4eb2f165667c5n;
const MIXER_1 = 0x165667919e3779f9n;
const MIXER_2 = 0x9fb21c651e98df25n;

const FIRST_LANES = [PRIME32_3, PRIME64_1, PRIME64_2, PRIME64_3, PRIME64_4, PRIME32_2, PRIME64_5, PRIME32_1];
/** Bigints would be many times slower in the main loop, so a lane is two doubles: the sums of low and of high halves. */
const FIRST_HALVES = Float64Array.from(
  FIRST_LANES.flatMap((lane) => [Number(lane & 0xffffffffn), Number(lane >> 32n)]),
);
/** Scratch space. It holds no state of a server, so servers can share it. */
const LANES = new Float64Array(FIRST_HALVES.length);
const WORD = new DataView(new ArrayBuffer(8));
const STRIPE_BYTES = 64;
const STRIPES_PER_BLOCK = 16;

export function xxh3({ buffer: { wide }, start, length }: Slice): bigint {
  const input = new DataView(wide.buffer, wide.byteOffset + start, length);
  if (length === 0) return avalanche64(u64(SECRET, 56) ^ u64(SECRET, 64));
  if (length <= 3) return hashUpTo3(input, length);
  if (length <= 8) return hashUpTo8(input, length);
  if (length <= 16) return hashUpTo16(input, length);
  if (length <= 128) return hashUpTo128(input, length);
  return length <= 240 ? hashUpTo240(input, length) : hashStripes(input, length);
}

function hashUpTo3(input: DataView, length: number): bigint {
  const [first, middle, last] = [0, length >> 1, length - 1].map((at) => input.getUint8(at));
  const combined = (middle << 24) | (first << 16) | (length << 8) | last;
  return avalanche64(BigInt(combined >>> 0) ^ u32(SECRET, 0) ^ u32(SECRET, 4));
}

function hashUpTo8(input: DataView, length: number): bigint {
  let hash = ((u32(input, 0) << 32n) | u32(input, length - 4)) ^ u64(SECRET, 8) ^ u64(SECRET, 16);
  hash = wrap((hash ^ rotateLeft(hash, 49n) ^ rotateLeft(hash, 24n)) * MIXER_2);
  hash = wrap((hash ^ ((hash >> 35n) + BigInt(length))) * MIXER_2);
  return hash ^ (hash >> 28n);
}

function hashUpTo16(input: DataView, length: number): bigint {
  const low = u64(input, 0) ^ u64(SECRET, 24) ^ u64(SECRET, 32);
  const lowReversed = input.getBigUint64(0) ^ SECRET.getBigUint64(24) ^ SECRET.getBigUint64(32);
  const high = u64(input, length - 8) ^ u64(SECRET, 40) ^ u64(SECRET, 48);
  return avalanche(BigInt(length) + lowReversed + high + foldedProduct(low, high));
}

function hashUpTo128(input: DataView, length: number): bigint {
  let sum = BigInt(length) * PRIME64_1;
  for (let at = 0; at * 2 < length; at += 16) {
    sum += mix(input, at, at * 2) + mix(input, length - at - 16, at * 2 + 16);
  }
  return avalanche(sum);
}

function hashUpTo240(input: DataView, length: number): bigint {
  let sum = BigInt(length) * PRIME64_1;
  for (let at = 0; at < 128; at += 16) sum += mix(input, at, at);
  sum = avalanche(sum);
  for (let at = 128; at + 16 <= length; at += 16) sum += mix(input, at, at - 125);
  return avalanche(sum + mix(input, length - 16, 119));
}

function hashStripes(input: DataView, length: number): bigint {
  LANES.set(FIRST_HALVES);
  for (let stripe = 0; (stripe + 1) * STRIPE_BYTES < length; stripe++) {
    accumulate(LANES, input, stripe * STRIPE_BYTES, (stripe % STRIPES_PER_BLOCK) * 8);
    if ((stripe + 1) % STRIPES_PER_BLOCK === 0) scramble(LANES);
  }
  accumulate(LANES, input, length - STRIPE_BYTES, 121);
  const keyed = (i: number): bigint => wrap(BigInt(LANES[i]) + (BigInt(LANES[i + 1]) << 32n)) ^ u64(SECRET, 11 + i * 4);
  let sum = BigInt(length) * PRIME64_1;
  for (let i = 0; i < LANES.length; i += 4) sum += foldedProduct(keyed(i), keyed(i + 2));
  return avalanche(sum);
}

/** Each lane gains the product of its keyed word's halves, and its neighbour gains the word itself. */
function accumulate(lanes: Float64Array, input: DataView, at: number, secretAt: number): void {
  for (let i = 0; i < lanes.length; i += 2) {
    const low = input.getUint32(at + i * 4, true);
    const high = input.getUint32(at + i * 4 + 4, true);
    lanes[i ^ 2] += low;
    lanes[(i ^ 2) + 1] += high;
    addProduct(
      lanes,
      i,
      low ^ SECRET.getInt32(secretAt + i * 4, true),
      high ^ SECRET.getInt32(secretAt + i * 4 + 4, true),
    );
  }
}

/** Also propagates the carries, long before the sums of halves could outgrow a double. */
function scramble(lanes: Float64Array): void {
  const factor = Number(PRIME32_1) | 0;
  for (let i = 0; i < lanes.length; i += 2) {
    const high = (lanes[i + 1] + Math.floor(lanes[i] / 2 ** 32)) | 0;
    const low = lanes[i] ^ (high >>> 15) ^ SECRET.getInt32(128 + i * 4, true);
    lanes[i] = 0;
    lanes[i + 1] = Math.imul(high ^ SECRET.getInt32(132 + i * 4, true), factor) >>> 0;
    addProduct(lanes, i, low, factor);
  }
}

/** The low half is exact by `imul`. The double's error is far below 2^32, so rounding gives the high half. */
function addProduct(lanes: Float64Array, i: number, a: number, b: number): void {
  const low = Math.imul(a, b) >>> 0;
  lanes[i] += low;
  lanes[i + 1] += Math.floor(((a >>> 0) * (b >>> 0) - low) / 2 ** 32 + 0.5);
}

/** Sixteen bytes of input against sixteen of the secret. */
function mix(input: DataView, at: number, secretAt: number): bigint {
  return foldedProduct(keyedWord(input, at, secretAt), keyedWord(input, at + 8, secretAt + 8));
}

/** A word of the input xor one of the secret, with one bigint made instead of three. */
function keyedWord(input: DataView, at: number, secretAt: number): bigint {
  WORD.setInt32(0, input.getInt32(at, true) ^ SECRET.getInt32(secretAt, true), true);
  WORD.setInt32(4, input.getInt32(at + 4, true) ^ SECRET.getInt32(secretAt + 4, true), true);
  return u64(WORD, 0);
}

function foldedProduct(a: bigint, b: bigint): bigint {
  const product = a * b;
  return wrap(product) ^ (product >> 64n);
}

function avalanche(sum: bigint): bigint {
  const wrapped = wrap(sum);
  const hash = wrap((wrapped ^ (wrapped >> 37n)) * MIXER_1);
  return hash ^ (hash >> 32n);
}

/** The finalizer of the older XXH64, which the shortest inputs still use. */
function avalanche64(value: bigint): bigint {
  let hash = wrap((value ^ (value >> 33n)) * PRIME64_2);
  hash = wrap((hash ^ (hash >> 29n)) * PRIME64_3);
  return hash ^ (hash >> 32n);
}

function rotateLeft(value: bigint, bits: bigint): bigint {
  return wrap(value << bits) | (value >> (64n - bits));
}

function wrap(value: bigint): bigint {
  return BigInt.asUintN(64, value);
}

function u64(view: DataView, at: number): bigint {
  return view.getBigUint64(at, true);
}

function u32(view: DataView, at: number): bigint {
  return BigInt(view.getUint32(at, true));
}
