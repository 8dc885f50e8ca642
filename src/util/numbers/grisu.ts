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

/** The number `digits` × 10^`exponent`. */
export interface Decimal {
  readonly digits: string;
  readonly exponent: number;
}

const WORD = 2 ** 32;
const ZERO = 0x30;

/** An unsigned 64-bit integer in two halves, changed in place. That is many times quicker than a bigint. */
class Word64 {
  constructor(
    public high: number,
    public low: number,
  ) {}

  copy(): Word64 {
    return new Word64(this.high, this.low);
  }

  /** Either half may be negative. */
  add(high: number, low: number): this {
    return this.set(this.high + high, this.low + low);
  }

  /** The factor must be small, or a power of two. */
  multiply(factor: number): this {
    return this.set(this.high * factor, this.low * factor);
  }

  /** Keeps the top half of the 128-bit product, rounded. */
  multiplyByFraction({ high: c, low: d }: Word64): this {
    const { high: a, low: b } = this;
    const middle = lowProduct(a, d) + lowProduct(b, c) + highProduct(b, d) + WORD / 2;
    const low = lowProduct(a, c) + highProduct(a, d) + highProduct(b, c) + Math.floor(middle / WORD);
    return this.set(highProduct(a, c), low);
  }

  /** The sign of this is exact, and is all that a comparison needs. */
  excessOver(other: Word64): number {
    return (this.high - other.high) * WORD + (this.low - other.low);
  }

  private set(high: number, low: number): this {
    const carry = Math.floor(low / WORD);
    this.high = high + carry;
    this.low = low - carry * WORD;
    return this;
  }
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

/** The value must be finite and above zero. */
export function grisuDigits(value: number): Decimal {
  BITS.setFloat64(0, value);
  const biased = BITS.getUint32(0) >>> (SIGNIFICAND_BITS - 32);
  const significand = new Word64((BITS.getUint32(0) % HIDDEN_BIT) + (biased > 0 ? HIDDEN_BIT : 0), BITS.getUint32(4));
  const shift = significand.high > 0 ? Math.clz32(significand.high) : 32 + Math.clz32(significand.low);
  const exponent = Math.max(biased, 1) - EXPONENT_BIAS - shift;
  const ulp = shift < 31 ? 1 << shift : 2 ** shift;
  // Just under a power of two, the doubles are spaced twice as closely.
  const gapBelow = significand.high === HIDDEN_BIT && significand.low === 0 ? ulp / 4 : ulp / 2;
  significand.multiply(ulp);

  const power = scaleFor(exponent);
  const scaled = (offset: number): Word64 => significand.copy().add(0, offset).multiplyByFraction(power.fraction);
  const upper = scaled(ulp / 2).add(0, -1);
  const distanceTo = ({ high, low }: Word64): Word64 => upper.copy().add(-high, -low);
  const width = distanceTo(scaled(-gapBelow).add(0, 1));
  return emitDigits(upper, width, distanceTo(scaled(0)), fractionBits(exponent, power), -power.decimalExponent);
}

/** Takes digits off the upper end, `rest`, until it is within `width`. The value lies `toValue` below that end. */
function emitDigits(
  rest: Word64,
  width: Word64,
  toValue: Word64,
  bitsAfterPoint: number,
  unitExponent: number,
): Decimal {
  const codes: number[] = [];
  // What the current digit counts, as a high word, and the power of ten that it stands for.
  let place = 1 << (bitsAfterPoint - 32);
  let exponent = unitExponent;
  for (; place * 10 <= rest.high; place *= 10) exponent++;
  for (; ; exponent--) {
    const digit = (rest.high / place) | 0;
    rest.high -= digit * place;
    const excess = rest.excessOver(width);
    if (excess < 0 || (excess === 0 && exponent >= unitExponent)) {
      codes.push(ZERO + digit - stepsToward(toValue, rest, place, width));
      return { digits: String.fromCharCode(...codes), exponent };
    }
    codes.push(ZERO + digit);
    if (exponent > unitExponent) {
      place /= 10;
    } else {
      rest.multiply(10);
      width.multiply(10);
      toValue.multiply(10);
    }
  }
}

/** How often the last digit can go down by one, stay in the interval, and come nearer to the value. */
function stepsToward(toValue: Word64, rest: Word64, place: number, width: Word64): number {
  for (let steps = 0; ; steps++) {
    rest.high += place / 2;
    const isPastHalfway = rest.excessOver(toValue) >= 0;
    rest.high += place / 2;
    if (isPastHalfway || rest.excessOver(width) > 0) return steps;
  }
}

function fractionBits(exponent: number, power: PowerOfTen): number {
  return -(exponent + power.binaryExponent + 64);
}

/** Two powers may fit, and they round differently, so the search starts from the same estimate as Redis's. */
function scaleFor(exponent: number): PowerOfTen {
  const estimate = Math.trunc(-(exponent + POWER_COUNT) * Math.log10(2));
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
    fraction: new Word64(Number(fraction >> 32n), Number(fraction & 0xffffffffn)),
  };
}
