/** Times as text, by the patterns of C's `strftime` and `strptime`, in English and in UTC. */

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAY_MS = 86_400_000;
const MAX_PATTERN_BYTES = 1024;

/** The letters that stand for other letters, or for fixed text. */
const SHORTHANDS: Readonly<Record<string, string>> = {
  F: '%Y-%m-%d',
  T: '%H:%M:%S',
  X: '%H:%M:%S',
  R: '%H:%M',
  D: '%m/%d/%y',
  x: '%m/%d/%y',
  r: '%I:%M:%S %p',
  c: '%a %b %e %H:%M:%S %Y',
  h: '%b',
  n: '\n',
  t: '\t',
};

const padded = (value: number, width = 2, filler = '0'): string => String(value).padStart(width, filler);
const weekFrom = (date: Date, firstDay: number): string =>
  padded(Math.floor((dayOfYear(date) + 7 - ((date.getUTCDay() + 7 - firstDay) % 7)) / 7));
/** An ISO week belongs to the year of its Thursday. */
const thursdayOf = (date: Date): Date => new Date(date.getTime() + (4 - (date.getUTCDay() || 7)) * DAY_MS);

const WRITERS: Readonly<Record<string, (date: Date) => string | number>> = {
  Y: (date) => date.getUTCFullYear(),
  C: (date) => padded(Math.floor(date.getUTCFullYear() / 100)),
  y: (date) => padded(date.getUTCFullYear() % 100),
  m: (date) => padded(date.getUTCMonth() + 1),
  B: (date) => MONTHS[date.getUTCMonth()],
  b: (date) => MONTHS[date.getUTCMonth()].slice(0, 3),
  d: (date) => padded(date.getUTCDate()),
  e: (date) => padded(date.getUTCDate(), 2, ' '),
  j: (date) => padded(dayOfYear(date) + 1, 3),
  A: (date) => DAYS[date.getUTCDay()],
  a: (date) => DAYS[date.getUTCDay()].slice(0, 3),
  w: (date) => date.getUTCDay(),
  u: (date) => date.getUTCDay() || 7,
  U: (date) => weekFrom(date, 0),
  W: (date) => weekFrom(date, 1),
  V: (date) => padded(Math.floor(dayOfYear(thursdayOf(date)) / 7) + 1),
  G: (date) => thursdayOf(date).getUTCFullYear(),
  H: (date) => padded(date.getUTCHours()),
  I: (date) => padded(date.getUTCHours() % 12 || 12),
  p: (date) => (date.getUTCHours() < 12 ? 'AM' : 'PM'),
  M: (date) => padded(date.getUTCMinutes()),
  S: (date) => padded(date.getUTCSeconds()),
  s: (date) => date.getTime() / 1000,
  Z: () => 'GMT',
  z: () => '+0000',
  '%': () => '%',
};

const anyOf = (names: readonly string[]): RegExp =>
  new RegExp(`^(?:${[...names, ...names.map((name) => name.slice(0, 3))].join('|')})`, 'i');

const READERS: Readonly<Record<string, RegExp>> = {
  Y: /^ *\d{1,4}/,
  y: /^ *\d\d?/,
  m: /^ *(?:1[0-2]|0?[1-9])/,
  d: /^ *(?:3[01]|[12]\d|0?[1-9])/,
  e: /^ *(?:3[01]|[12]\d|0?[1-9])/,
  j: /^ *\d{1,3}/,
  H: /^ *(?:2[0-3]|[01]?\d)/,
  I: /^ *(?:1[0-2]|0?[1-9])/,
  M: /^ *[0-5]?\d/,
  S: /^ *(?:6[01]|[0-5]?\d)/,
  s: /^\d+/,
  p: /^[ap]m/i,
  z: /^(?:Z|[+-]\d\d(?::?\d\d)?)/,
  Z: /^\S*/,
  B: anyOf(MONTHS),
  b: anyOf(MONTHS),
  A: anyOf(DAYS),
  a: anyOf(DAYS),
  '%': /^%/,
};

/** From 0. */
export function dayOfYear(date: Date): number {
  return Math.floor((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS);
}

export function formatTime(date: Date, pattern: string): string {
  return spelledOut(pattern).replace(/%(.)/gs, (whole, letter) => String(WRITERS[letter]?.(date) ?? whole));
}

/** In seconds. As in C, text may follow the time, and a zone is read but not applied. */
export function parseTime(text: string, pattern: string): number | undefined {
  const found: Record<string, string> = {};
  let rest = text;
  for (const [part, letter] of spelledOut(pattern).matchAll(/%(.)|./gs)) {
    const literal = /\s/.test(part) ? /^\s*/.exec(rest)?.[0] : rest.startsWith(part) ? part : undefined;
    const read = letter === undefined ? literal : READERS[letter]?.exec(rest)?.[0];
    if (read === undefined) return undefined;
    if (letter !== undefined) found[letter] = read;
    rest = rest.slice(read.length);
  }
  const { Y, y, m, b = found.B, d = found.e, j, H, I, p = '', M = 0, S = 0, s } = found;
  if (s !== undefined) return Number(s);
  const year = Y ?? (y === undefined ? 1900 : Number(y) + (Number(y) < 69 ? 2000 : 1900));
  const month =
    b === undefined ? Number(m ?? 1) - 1 : MONTHS.findIndex((name) => name.toLowerCase().startsWith(b.toLowerCase()));
  const hour = H ?? (Number(I ?? 0) % 12) + (/p/i.test(p) ? 12 : 0);
  const midnight = new Date(0).setUTCFullYear(Number(year), month, Number(d ?? j ?? 0));
  return midnight / 1000 + Number(hour) * 3600 + Number(M) * 60 + Number(S);
}

function spelledOut(pattern: string): string {
  return pattern.slice(0, MAX_PATTERN_BYTES).replace(/%(.)/gs, (whole, letter) => SHORTHANDS[letter] ?? whole);
}
