/** The `math` library, with the results and the order of argument checks of Redis's build. */
import { BuiltinError } from '../errors.ts';
import { power, scaleByTwo } from '../numbers.ts';
import type { Builtin, LuaValue, Values } from '../values.ts';
import { int32At, numberAt } from './arguments.ts';

const RADIANS_PER_DEGREE = Math.PI / 180;
const RANDOM_MAX = 2 ** 31 - 1;
const FIRST_STATE = 0x1234abcd330en;

/** POSIX's `lrand48`, from its usual first state, so that `math.random` gives the same numbers on every server. */
export class Rand48 {
  private state = FIRST_STATE;

  reset(): void {
    this.state = FIRST_STATE;
  }

  seed(seed: number): void {
    this.state = (BigInt(seed >>> 0) << 16n) | 0x330en;
  }

  /** In [0, 1). */
  fraction(): number {
    this.state = BigInt.asUintN(48, this.state * 0x5deece66dn + 0xbn);
    return (Number(this.state >> 17n) % RANDOM_MAX) / RANDOM_MAX;
  }
}

export function mathLibrary(): Record<string, LuaValue> {
  const library: Record<string, LuaValue> = {
    pi: Math.PI,
    huge: Infinity,
    floor: (args) => Math.floor(numberAt(args, 0)),
    ceil: (args) => Math.ceil(numberAt(args, 0)),
    deg: (args) => numberAt(args, 0) / RADIANS_PER_DEGREE,
    rad: (args) => numberAt(args, 0) * RADIANS_PER_DEGREE,
    atan2: binary(Math.atan2),
    pow: binary(power),
    fmod: binary((a, b) => a % b),
    max: extreme((candidate, best) => candidate > best),
    min: extreme((candidate, best) => candidate < best),
    frexp: (args) => frexp(numberAt(args, 0)),
    ldexp(args) {
      const exponent = int32At(args, 1);
      return scaleByTwo(numberAt(args, 0), exponent);
    },
    modf(args) {
      const value = numberAt(args, 0);
      return [Math.trunc(value), Math.abs(value) === Infinity ? 1 / value : value % 1];
    },
    random: (args, machine) => scaleRandom(machine.host.random.fraction(), args),
    randomseed(args, machine) {
      machine.host.random.seed(int32At(args, 0));
      return [];
    },
  };
  library.mod = library.fmod;
  const unary = [
    'abs',
    'acos',
    'asin',
    'atan',
    'cos',
    'cosh',
    'exp',
    'log',
    'log10',
    'sin',
    'sinh',
    'sqrt',
    'tan',
    'tanh',
  ] as const;
  for (const name of unary) library[name] = (args) => Math[name](numberAt(args, 0));
  return library;
}

/** The second argument is checked first, as in Redis's build. */
function binary(apply: (a: number, b: number) => number): Builtin {
  return (args) => {
    const second = numberAt(args, 1);
    return apply(numberAt(args, 0), second);
  };
}

function extreme(beats: (candidate: number, best: number) => boolean): Builtin {
  return (args) => {
    let best = numberAt(args, 0);
    for (let i = 1; i < args.length; i++) {
      const candidate = numberAt(args, i);
      if (beats(candidate, best)) best = candidate;
    }
    return best;
  };
}

function frexp(value: number): Values {
  if (value === 0 || !Number.isFinite(value)) return [value, 0];
  // The logarithm is rounded, so next to a power of two the guess may be one off.
  let exponent = Math.floor(Math.log2(Math.abs(value)));
  while (Math.abs(scaleByTwo(value, -exponent)) >= 1) exponent++;
  return [scaleByTwo(value, -exponent), exponent];
}

function scaleRandom(fraction: number, args: Values): number {
  if (args.length === 0) return fraction;
  if (args.length > 2) throw new BuiltinError('wrong number of arguments');
  const low = args.length === 2 ? int32At(args, 0) : 1;
  const high = int32At(args, args.length - 1);
  if (low > high) throw new BuiltinError('interval is empty', args.length - 1);
  return Math.floor(fraction * (high - low + 1)) + low;
}
