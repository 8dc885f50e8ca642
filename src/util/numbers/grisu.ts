/**
 * The decimal digits of a double, by Florian Loitsch's Grisu2, which is how Redis finds them.
 *
 * Every real number between the midpoints to a double's two neighbours reads back as that double, so the task is to
 * pick a short decimal in that interval. Grisu2 scales the interval by a power of ten into 64-bit fixed point, narrows
 * it to allow for the rounding in that, and then emits the upper end's digits until what is left fits in its width.
 *
 * JavaScript's own printing is exact, and finds the shortest and nearest decimal. The narrowing makes Grisu2 miss it
 * for some doubles: 1e23 comes out as 9.999999999999999e22. Both read back the same, but a client sees the text.
 */

import { widen } from '../bytes/slice.ts';
import { fourDigits, GROUP, writeDecimal } from './int64.ts';

const WORD = 2 ** 32;
const HIGH = 0;
const LOW = 1;
const ZERO = 0x30;

/** An unsigned 64-bit integer in two halves. That is many times quicker than a bigint. */
interface Word64 {
  readonly high: number;
  readonly low: number;
}

/** What `low` carries over into the high half, or borrows from it. */
function carryOf(low: number): number {
  return Math.floor(low / WORD);
}

/** The top half of a 128-bit product, rounded. `low` may be out of its range. */
function multiplyByFraction(high: number, low: number, { high: c, low: d }: Word64, product: Float64Array): void {
  const a = high + carryOf(low);
  const b = low >>> 0;
  const middle = lowProduct(a, d) + lowProduct(b, c) + highProduct(b, d) + WORD / 2;
  const sum = lowProduct(a, c) + highProduct(a, d) + highProduct(b, c) + carryOf(middle);
  product[HIGH] = highProduct(a, c) + carryOf(sum);
  product[LOW] = sum >>> 0;
}

function lowProduct(a: number, b: number): number {
  return Math.imul(a, b) >>> 0;
}

/** The double product is off by far less than a word, so rounding recovers the exact top word. */
function highProduct(a: number, b: number): number {
  return Math.floor((a * b - lowProduct(a, b)) / WORD + 0.5);
}

/** 10^`decimalExponent` is about `fraction` × 2^`binaryExponent`. */
interface PowerOfTen {
  readonly decimalExponent: number;
  readonly fraction: Word64;
  readonly binaryExponent: number;
}

const FIRST_POWER = -348;
const POWER_STEP = 8;
const POWER_COUNT = 87;
const DIGITS_PER_BIT = Math.log10(2);
/** The scaled value must have between these many bits after its point. */
const MIN_FRACTION_BITS = 32;
const MAX_FRACTION_BITS = 60;

const SIGNIFICAND_BITS = 52;
const EXPONENT_BIAS = 1023 + SIGNIFICAND_BITS;
/** The implicit leading bit of a normal double, within its high word. */
const HIDDEN_BIT = 2 ** (SIGNIFICAND_BITS - 32);

/** Cached powers of ten, and scratch space. Neither holds any state of a server, so servers can share them. */
const POWERS: PowerOfTen[] = [];
const BITS = new DataView(new ArrayBuffer(8));
const [UPPER, LOWER, SCALED] = [0, 1, 2].map(() => new Float64Array(2));

/** The number is the `count` characters in `digits`, times 10^`exponent`. */
export class Decimal {
  readonly digits = widen(Buffer.alloc(32));
  count = 0;
  exponent = 0;
}

/** The value must be finite and above zero. */
export function grisuDigits(value: number, result: Decimal): void {
  BITS.setFloat64(0, value);
  const biased = BITS.getUint32(0) >>> (SIGNIFICAND_BITS - 32);
  const top = (BITS.getUint32(0) & (HIDDEN_BIT - 1)) + (biased > 0 ? HIDDEN_BIT : 0);
  const bottom = BITS.getUint32(4);
  const shift = top > 0 ? Math.clz32(top) : 32 + Math.clz32(bottom);
  const exponent = Math.max(biased, 1) - EXPONENT_BIAS - shift;
  const ulp = shift < 31 ? 1 << shift : 2 ** shift;
  // Just under a power of two, the doubles are spaced twice as closely.
  const gapBelow = top === HIDDEN_BIT && bottom === 0 ? ulp / 4 : ulp / 2;
  const high = top * ulp + carryOf(bottom * ulp);
  const low = (bottom * ulp) >>> 0;
  const power = scaleFor(exponent);
  multiplyByFraction(high, low + ulp / 2, power.fraction, UPPER);
  multiplyByFraction(high, low - gapBelow, power.fraction, LOWER);
  multiplyByFraction(high, low, power.fraction, SCALED);
  UPPER[LOW]--;
  LOWER[LOW]++;
  emitDigits(fractionBits(exponent, power), -power.decimalExponent, result);
}

/** Takes digits off the upper end, `rest`, until it is within `width`. The value lies `toValue` below that end. */
function emitDigits(bitsAfterPoint: number, unitExponent: number, result: Decimal): void {
  let restHigh = UPPER[HIGH] + carryOf(UPPER[LOW]);
  let restLow = UPPER[LOW] >>> 0;
  let widthHigh = UPPER[HIGH] - LOWER[HIGH];
  let widthLow = UPPER[LOW] - LOWER[LOW];
  let toValueHigh = UPPER[HIGH] - SCALED[HIGH];
  let toValueLow = UPPER[LOW] - SCALED[LOW];
  // What the current digit counts, as a high word, and the power of ten that it stands for.
  let place = 1 << (bitsAfterPoint - 32);
  let exponent = unitExponent;
  let count = 0;
  // Once the rest is within the width, it is so after every later digit. So wherever it is not, all the digits up to
  // there can be written together: the tens of the whole part here, and the fraction four at a time below.
  const tens = ((restHigh >>> (bitsAfterPoint - 32)) / 10) | 0;
  if (tens > 0 && ((restHigh & (place - 1)) - widthHigh) * WORD + (restLow - widthLow) > 0) {
    count = writeDecimal(result.digits, 0, tens);
    restHigh -= tens * 10 * place;
  }
  for (; place * 10 <= restHigh; place *= 10) exponent++;
  for (let scale = GROUP; ; exponent--) {
    let digit = exponent > unitExponent ? (restHigh / place) | 0 : restHigh >>> (bitsAfterPoint - 32);
    restHigh -= digit * place;
    // The sign of such a difference is exact, and is all that a comparison needs.
    const excess = (restHigh - widthHigh) * WORD + (restLow - widthLow);
    const isLast = excess < 0 || (excess === 0 && exponent >= unitExponent);
    // The last digit goes down for as long as that stays in the interval, and comes nearer to the value.
    for (; isLast; digit--, restHigh += place) {
      const isPastHalfway = (restHigh + place / 2 - toValueHigh) * WORD + (restLow - toValueLow) >= 0;
      if (isPastHalfway || (restHigh + place - widthHigh) * WORD + (restLow - widthLow) > 0) break;
    }
    result.digits[count++] = ZERO + digit;
    if (isLast) {
      result.count = count;
      result.exponent = exponent;
      return;
    }
    if (exponent > unitExponent) {
      place /= 10;
      continue;
    }
    for (;;) {
      const high = (restHigh * scale + carryOf(restLow * scale)) & (place - 1);
      if ((high - widthHigh * scale) * WORD + (((restLow * scale) >>> 0) - widthLow * scale) <= 0) scale = 10;
      restHigh = restHigh * scale + carryOf(restLow * scale);
      restLow = (restLow * scale) >>> 0;
      widthHigh = widthHigh * scale + carryOf(widthLow * scale);
      widthLow = (widthLow * scale) >>> 0;
      toValueHigh = toValueHigh * scale + carryOf(toValueLow * scale);
      toValueLow = (toValueLow * scale) >>> 0;
      if (scale === 10) break;
      result.digits.wide.setInt32(count, fourDigits((restHigh / place) | 0), true);
      count += 4;
      exponent -= 4;
      restHigh = high;
    }
  }
}

function fractionBits(exponent: number, power: PowerOfTen): number {
  return -(exponent + power.binaryExponent + 64);
}

/** Two powers may fit, and they round differently, so the search starts from the same estimate as Redis's. */
function scaleFor(exponent: number): PowerOfTen {
  const estimate = Math.trunc(-(exponent + POWER_COUNT) * DIGITS_PER_BIT);
  for (let index = Math.trunc((estimate - FIRST_POWER) / POWER_STEP); ; ) {
    POWERS[index] ??= powerOfTen(FIRST_POWER + index * POWER_STEP);
    const bits = fractionBits(exponent, POWERS[index]);
    if (bits >= MIN_FRACTION_BITS && bits <= MAX_FRACTION_BITS) return POWERS[index];
    index += bits > MAX_FRACTION_BITS ? 1 : -1;
  }
}

function powerOfTen(decimalExponent: number): PowerOfTen {
  const binaryExponent = Math.floor(decimalExponent * Math.log2(10)) - 63;
  const numerator = (10n ** BigInt(Math.max(decimalExponent, 0))) << BigInt(Math.max(-binaryExponent, 0));
  const denominator = (10n ** BigInt(Math.max(-decimalExponent, 0))) << BigInt(Math.max(binaryExponent, 0));
  const fraction = (numerator + denominator / 2n) / denominator;
  return {
    decimalExponent,
    binaryExponent,
    fraction: { high: Number(fraction >> 32n), low: Number(fraction & 0xffffffffn) },
  };
}
