/** The functions that an expression can call. Times are in seconds since 1970, and in UTC. */
import { distance } from '../../../structures/geo-search.ts';
import { decode, type Point } from '../../../structures/geohash.ts';
import { lowerCase, replaceEach, upperCase } from '../../../util/bytes/text.ts';
import { badArguments, searchError } from '../errors.ts';
import { parsePoint } from '../indexes/sources.ts';
import { dayOfYear, formatTime, parseTime } from './time-formats.ts';
import { stringOf, toNumber, type Value } from './values.ts';

interface Builtin {
  /** The number of its arguments. */
  readonly min: number;
  readonly max: number;
  run(...values: Value[]): Value;
}

const MAX_PARTS = 1024;
/** Each APPLY could otherwise double a string. */
const MAX_FORMATTED_BYTES = 16 * 1024 * 1024;

const taking = (min: number, max: number, run: Builtin['run']): Builtin => ({ min, max, run });

const ofNumber = (calculate: (value: number) => number): Builtin =>
  taking(1, 1, (value) => calculate(toNumber(value) ?? Number.NaN));

const ofText = (change: (text: string) => string): Builtin =>
  taking(1, 1, (value) => (typeof value === 'string' ? change(value) : null));

const ofTime = (part: (date: Date) => number): Builtin =>
  taking(1, 1, (value) => {
    const date = dateOf(value);
    return date === undefined || date.getTime() < 0 ? null : part(date);
  });

const roundedDownTo = (seconds: number): Builtin =>
  ofTime((date) => Math.floor(date.getTime() / 1000 / seconds) * seconds);

export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    abs: ofNumber(Math.abs),
    ceil: ofNumber(Math.ceil),
    floor: ofNumber(Math.floor),
    sqrt: ofNumber(Math.sqrt),
    exp: ofNumber(Math.exp),
    log: ofNumber(Math.log),
    log2: ofNumber(Math.log2),

    lower: ofText(lowerCase),
    upper: ofText(upperCase),
    strlen: taking(1, 1, (text) => textOf('strlen', text).length),
    startswith: taking(2, 2, (text, start) =>
      Number(textOf('startswith', text).startsWith(textOf('startswith', start))),
    ),
    contains: taking(2, 2, (text, part) => occurrences(textOf('contains', text), textOf('contains', part))),
    substr: taking(3, 3, substring),
    split: taking(1, 3, split),
    format: taking(1, 65_535, format),
    to_str: taking(1, 1, stringOf),
    to_number: taking(
      1,
      1,
      (value) => toNumber(value) ?? fail(`to_number: cannot convert string '${stringOf(value)}'`),
    ),
    exists: taking(1, 1, () => 1),

    minute: roundedDownTo(60),
    hour: roundedDownTo(3600),
    day: roundedDownTo(86_400),
    month: ofTime((date) => Date.UTC(date.getUTCFullYear(), date.getUTCMonth()) / 1000),
    year: ofTime((date) => date.getUTCFullYear()),
    monthofyear: ofTime((date) => date.getUTCMonth()),
    dayofmonth: ofTime((date) => date.getUTCDate()),
    dayofweek: ofTime((date) => date.getUTCDay()),
    dayofyear: ofTime(dayOfYear),
    timefmt: taking(1, 2, (time, pattern = '%FT%TZ') => {
      const date = dateOf(time);
      return (date && formatTime(date, textOf('timefmt', pattern))) || null;
    }),
    parsetime: taking(
      2,
      2,
      (text, pattern) => parseTime(textOf('parsetime', text), textOf('parsetime', pattern)) ?? null,
    ),

    geodistance: taking(2, 4, geoDistance),
  }),
);

function fail(text: string): never {
  throw badArguments(text);
}

function textOf(name: string, value: Value): string {
  return typeof value === 'string'
    ? value
    : fail(`Invalid type for an argument of function '${name}'. Expected string`);
}

function dateOf(value: Value): Date | undefined {
  const date = new Date(Math.trunc(toNumber(value) ?? Number.NaN) * 1000);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

function occurrences(text: string, part: string): number {
  if (part === '') return text.length + 1;
  let count = 0;
  for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + 1)) count++;
  return count;
}

/** A negative offset counts from the end, and a negative length leaves that many off it. */
function substring(text: Value, offset: Value, length: Value): string {
  if (typeof offset !== 'number' || typeof length !== 'number')
    return fail("Invalid type for an argument of function 'substr'. Expected number");
  return textOf('substr', text).slice(offset).slice(0, length);
}

function split(value: Value, separatorsValue: Value = ',', paddingValue: Value = ' '): string[] {
  const [text, separators, padding] = [value, separatorsValue, paddingValue].map((each) => textOf('split', each));
  const parts: string[] = [];
  for (let start = 0, next = 0; start < text.length && parts.length < MAX_PARTS; start = ++next) {
    while (next < text.length && !separators.includes(text[next])) next++;
    let end = next;
    while (start < end && padding.includes(text[start])) start++;
    while (start < end && padding.includes(text[end - 1])) end--;
    if (start < end) parts.push(text.slice(start, end));
  }
  return parts;
}

function format(pattern: Value, ...values: Value[]): string {
  const texts = values.map((value) => (value === null ? '(null)' : stringOf(value)));
  if (texts.reduce((sum, { length }) => sum + length, 0) > MAX_FORMATTED_BYTES) {
    throw searchError('LIMIT_OVER', `format makes at most ${MAX_FORMATTED_BYTES} bytes`);
  }
  let used = 0;
  return replaceEach(textOf('format', pattern), /%(.?)/gs, (_, letter) => {
    if (letter === '%') return letter;
    if (letter === '') return fail('Bad format string!');
    if (used === texts.length) return fail('Not enough arguments for format');
    return letter === 's' ? texts[used++] : fail('Unknown format specifier passed');
  });
}

/** In metres. Each of the two points is one argument, or two numbers. */
function geoDistance(...values: Value[]): number {
  const isPair = values.length === 4 || (values.length === 3 && toNumber(values[0]) !== undefined);
  const [from, to] = [values.slice(0, isPair ? 2 : 1), values.slice(isPair ? 2 : 1)].map(pointOf);
  return from && to ? Math.round(distance(from, to) * 100) / 100 : Number.NaN;
}

function pointOf(values: readonly Value[]): Point | undefined {
  const [first] = values;
  if (values.length === 1) return typeof first === 'number' ? decode(first) : parsePoint(stringOf(first));
  const [longitude, latitude] = values.map(toNumber);
  return longitude === undefined || latitude === undefined ? undefined : { longitude, latitude };
}
