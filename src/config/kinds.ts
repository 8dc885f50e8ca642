/** The kinds of value that many options share: how each is read from text, and written back. */

import { Slice } from '../util/bytes/slice.ts';
import { quote } from '../util/bytes/split-words.ts';
import { INT64_MAX, INT64_MIN, type Int64, parseInt64 } from '../util/numbers/int64.ts';
import { KB, MB } from '../util/numbers/units.ts';

export const INT32_MAX = 2 ** 31 - 1;
export const UINT64_MAX = 2n ** 64n - 1n;

const UNITS: Readonly<Record<string, number>> = { '': 1, b: 1, k: 1e3, kb: KB, m: 1e6, mb: MB, g: 1e9, gb: KB * MB };

/** Why a value is refused, in Redis's words. Whoever catches it adds where the value came from. */
export class BadValue {
  constructor(readonly reason: string) {}
}

export interface Kind<T> {
  readonly initial: T;
  /** Whether the value is several words, which `parse` gets joined by spaces. */
  readonly isList?: boolean;
  /** Throws a BadValue. `current` is for options of which a line sets only a part. */
  parse(text: string, current: T): T;
  /** As CONFIG GET shows it. */
  format(value: T): string;
  /** What follows the name on each of its lines in redis.conf, where that is not just `format`. */
  lines?(value: T): string[];
}

export function yesNo(initial: boolean): Kind<boolean> {
  return { initial, parse: parseYesNo, format: (value) => (value ? 'yes' : 'no') };
}

export function integer(initial: number, min: Int64 = 0, max: Int64 = INT64_MAX): Kind<number> {
  return { initial, parse: (text) => within(parseInteger(text), min, max), format: formatInteger };
}

export function int32(initial: number, min = 0): Kind<number> {
  return integer(initial, min, INT32_MAX);
}

export const MAX_PORT = 65535;

export function port(initial: number): Kind<number> {
  return integer(initial, 0, MAX_PORT);
}

/** A number of bytes, with or without a unit. */
export function memory(initial: number, min: Int64 = 0, max: Int64 = INT64_MAX): Kind<number> {
  return {
    initial,
    parse: (text) => within(parseMemory(text) ?? refuse('argument must be a memory value'), min, max),
    format: formatInteger,
    lines: (value) => [formatMemory(value)],
  };
}

export function text(initial = ''): Kind<string> {
  return { initial, parse: String, format: String, lines: (value) => [quote(value)] };
}

export function oneOf<const T extends string>(initial: NoInfer<T>, choices: readonly T[]): Kind<T> {
  return { initial, parse: (text) => parseChoice(text, choices), format: String };
}

/** Any of the choices, kept in their order. The first choice stands for none. */
export function someOf<const T extends string>(choices: readonly T[]): Kind<readonly T[]> {
  return {
    initial: [],
    isList: true,
    parse(text) {
      const chosen = text.split(' ').map((word) => parseChoice(word, choices));
      return choices.slice(1).filter((choice) => chosen.includes(choice));
    },
    format: (value) => value.join(' ') || choices[0],
  };
}

/** A kind with one more rule. */
export function checked<T>(kind: Kind<T>, isValid: (value: T) => boolean, reason: string): Kind<T> {
  return {
    ...kind,
    parse(text, current) {
      const value = kind.parse(text, current);
      return isValid(value) ? value : refuse(reason);
    },
  };
}

export function refuse(reason: string): never {
  throw new BadValue(reason);
}

export function wordsOf(text: string): string[] {
  return text === '' ? [] : text.split(' ');
}

/** `k`, `m` and `g` are powers of 1000, and `kb`, `mb` and `gb` of 1024. */
export function parseMemory(text: string): bigint | undefined {
  const match = /^(\d{0,127})(b?|[kmg]b?)$/.exec(text.toLowerCase());
  if (match === null) return undefined;
  const bytes = BigInt(match[1]) * BigInt(UNITS[match[2]]);
  return bytes > UINT64_MAX ? UINT64_MAX : bytes;
}

export function formatMemory(bytes: number): string {
  const unit = ['gb', 'mb', 'kb'].find((each) => bytes > 0 && bytes % UNITS[each] === 0);
  return unit === undefined || !Number.isSafeInteger(bytes) ? formatInteger(bytes) : `${bytes / UNITS[unit]}${unit}`;
}

/** Values are held as doubles, which round the largest 64-bit integers, the usual "no limit", up by one. */
export function formatInteger(value: number): string {
  const exact = BigInt(value);
  return String(exact === -INT64_MIN || exact > UINT64_MAX ? exact - 1n : exact);
}

function parseYesNo(text: string): boolean {
  if (!/^(yes|no)$/i.test(text)) refuse("argument must be 'yes' or 'no'");
  return text.toLowerCase() === 'yes';
}

function parseInteger(text: string): Int64 {
  return parseInt64(Slice.from(text)) ?? refuse("argument couldn't be parsed into an integer");
}

function parseChoice<T extends string>(text: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
  return choice ?? refuse(`argument(s) must be one of the following: ${choices.join(', ')}`);
}

export function within(value: Int64, min: Int64, max: Int64): number {
  if (value < min || value > max) refuse(`argument must be between ${min} and ${max} inclusive`);
  return Number(value);
}
