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
const HALF_WORD = 2 ** 16;
const ZERO = 0x30;

/** An unsigned 64-bit integer in two halves, which is many times quicker than a bigint. */
class Wide {
  readonly high: number;
  readonly low: number;

  /** Any excess or debt in `low` is carried. */
  constructor(high: number, low: number) {
    const carry = Math.floor(low / WORD);
    this.high = high + carry;
    this.low = low - carry * WORD;
  }

  plus(other: Wide): Wide {
    return new Wide(this.high + other.high, this.low + other.low);
  }

  minus(other: Wide): Wide {
    return new Wide(this.high - other.high, this.low - other.low);
  }

  /** The factor must be small, or a power of two. */
  times(factor: number): Wide {
    return new Wide(this.high * factor, this.low * factor);
  }

  isBelow(other: Wide): boolean {
    return this.high < other.high || (this.high === other.high && this.low < other.low);
  }

  /** The top half of the 128-bit product, rounded. */
  timesFraction(other: Wide): Wide {
    const left = product(this.high, other.low);
    const right = product(this.low, other.high);
    const middle = left.low + right.low + product(this.low, other.low).high + WORD / 2;
    return product(this.high, other.high).plus(new Wide(0, left.high + right.high + Math.floor(middle / WORD)));
  }
}

function product(a: number, b: number): Wide {
  const upper = (a >>> 16) * b;
  const high = Math.floor(upper / HALF_WORD);
  return new Wide(high, (upper - high * HALF_WORD) * HALF_WORD + (a & 0xffff) * b);
}

/** 10^`decimalExponent` is about `fraction` × 2^`binaryExponent`. */
interface PowerOfTen {
  readonly decimalExponent: number;
  readonly fraction: Wide;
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
/** The bit that a normal double leaves unstated, within its high word. */
const HIDDEN_BIT = 2 ** (SIGNIFICAND_BITS - 32);
const ONE = new Wide(0, 1);

/** A memo of constants and a scratch word. Neither carries anything from one server to another. */
const POWERS: PowerOfTen[] = [];
const BITS = new DataView(new ArrayBuffer(8));

/** The value must be finite and above zero. */
export function grisuDigits(value: number): Decimal {
  BITS.setFloat64(0, value);
  const biased = BITS.getUint32(0) >>> (SIGNIFICAND_BITS - 32);
  const significand = new Wide((BITS.getUint32(0) % HIDDEN_BIT) + (biased > 0 ? HIDDEN_BIT : 0), BITS.getUint32(4));
  const shift = significand.high > 0 ? Math.clz32(significand.high) : 32 + Math.clz32(significand.low);
  const exponent = Math.max(biased, 1) - EXPONENT_BIAS - shift;
  const ulp = shift < 31 ? 1 << shift : 2 ** shift;
  const exact = significand.times(ulp);
  // Just under a power of two, the doubles stand twice as close.
  const gapBelow = significand.high === HIDDEN_BIT && significand.low === 0 ? ulp / 4 : ulp / 2;

  const power = scaleFor(exponent);
  const upper = exact
    .plus(new Wide(0, ulp / 2))
    .timesFraction(power.fraction)
    .minus(ONE);
  const lower = exact.minus(new Wide(0, gapBelow)).timesFraction(power.fraction).plus(ONE);
  const toValue = upper.minus(exact.timesFraction(power.fraction));
  return emitDigits(upper, upper.minus(lower), toValue, fractionBits(exponent, power), -power.decimalExponent);
}

/** Emits digits of `upper` until the rest of it is within `width`. The value itself lies `toValue` below it. */
function emitDigits(upper: Wide, width: Wide, toValue: Wide, bitsAfterPoint: number, exponent: number): Decimal {
  const one = 1 << (bitsAfterPoint - 32);
  const codes: number[] = [];
  let rest = upper;
  let place = 1;
  let placeExponent = exponent;
  for (; place * 10 * one <= upper.high; place *= 10) placeExponent++;
  let slack = width;
  let distance = toValue;
  for (; ; placeExponent--) {
    const unit = new Wide(place * one, 0);
    let digit = Math.floor(rest.high / unit.high);
    rest = new Wide(rest.high - digit * unit.high, rest.low);
    if (placeExponent >= exponent ? !slack.isBelow(rest) : rest.isBelow(slack)) {
      digit -= stepsToward(distance, rest, unit, slack);
      codes.push(ZERO + digit);
      return { digits: String.fromCharCode(...codes), exponent: placeExponent };
    }
    codes.push(ZERO + digit);
    if (place > 1) {
      place /= 10;
    } else {
      rest = rest.times(10);
      slack = slack.times(10);
      distance = distance.times(10);
    }
  }
}

/** How often the last digit can go down by one, stay in the interval, and come nearer to the value. */
function stepsToward(target: Wide, start: Wide, unit: Wide, width: Wide): number {
  for (let steps = 0, at = start; ; steps++) {
    const next = at.plus(unit);
    if (width.isBelow(next) || !at.plus(next).isBelow(target.times(2))) return steps;
    at = next;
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
    fraction: new Wide(Number(fraction >> 32n), Number(fraction & 0xffffffffn)),
  };
}
