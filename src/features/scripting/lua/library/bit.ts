/** LuaBitOp: operations on signed 32-bit integers. */
import type { Builtin, Values } from '../values.ts';
import { type Library, numberAt } from './arguments.ts';

/** Adding this rounds a number to an integer, and leaves it in the low bits of the double. */
const ROUNDING_BIAS = 2 ** 52 + 2 ** 51;

export function bitLibrary(): Library {
  return {
    tobit: (args) => bitsAt(args, 0),
    bnot: (args) => ~bitsAt(args, 0),
    band: folding((a, b) => a & b),
    bor: folding((a, b) => a | b),
    bxor: folding((a, b) => a ^ b),
    lshift: shifting((bits, by) => bits << by),
    rshift: shifting((bits, by) => (bits >>> by) | 0),
    arshift: shifting((bits, by) => bits >> by),
    rol: shifting((bits, by) => (bits << by) | (bits >>> -by)),
    ror: shifting((bits, by) => (bits >>> by) | (bits << -by)),
    bswap(args) {
      const bits = bitsAt(args, 0);
      return (bits >>> 24) | ((bits >>> 8) & 0xff00) | ((bits & 0xff00) << 8) | (bits << 24);
    },
    tohex(args) {
      const digits = (bitsAt(args, 0) >>> 0).toString(16).padStart(8, '0');
      const width = args.length > 1 ? bitsAt(args, 1) : 8;
      return (width < 0 ? digits.toUpperCase() : digits).slice(Math.max(8 - Math.abs(width), 0));
    },
  };
}

function bitsAt(args: Values, index: number): number {
  const value = numberAt(args, index);
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 51) return value | 0;
  const double = new DataView(new ArrayBuffer(8));
  double.setFloat64(0, value + ROUNDING_BIAS);
  return double.getInt32(4);
}

function folding(combine: (a: number, b: number) => number): Builtin {
  return (args) => {
    let bits = bitsAt(args, 0);
    for (let i = args.length - 1; i > 0; i--) bits = combine(bits, bitsAt(args, i));
    return bits;
  };
}

function shifting(shift: (bits: number, by: number) => number): Builtin {
  return (args) => shift(bitsAt(args, 0), bitsAt(args, 1));
}
