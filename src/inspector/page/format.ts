/** Numbers and times, for people. */

const BYTE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];
const TIME_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;
const grouped = new Intl.NumberFormat('en');
const shortened = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 6 });

export const count = (number: number): string => grouped.format(number);
export const compact = (number: number): string => shortened.format(number);
export const measure = (number: number): string =>
  Math.abs(number) < 1e9 ? rounded.format(number) : number.toExponential(3);

export function size(bytes: number): string {
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  return `${Number((bytes / 1024 ** power).toPrecision(power === 0 ? 4 : 3))} ${BYTE_UNITS[power]}`;
}

/** In its two largest units. */
export function timeLeft(milliseconds: number): string {
  const seconds = Math.max(Math.ceil(milliseconds / 1000), 0);
  const at = TIME_UNITS.findIndex(([, span]) => seconds >= span || span === 1);
  const [[unit, span], smaller] = TIME_UNITS.slice(at);
  const rest = smaller === undefined ? 0 : Math.floor((seconds % span) / smaller[1]);
  return `${Math.floor(seconds / span)}${unit}${rest > 0 ? ` ${rest}${smaller[0]}` : ''}`;
}

export function duration(microseconds: number): string {
  return microseconds < 1000 ? `${microseconds} µs` : `${count(Number((microseconds / 1000).toPrecision(3)))} ms`;
}

/** `2030-01-31 12:00:00.000`, in UTC. A time beyond any date stays a number. */
export function instant(time: number): string {
  return new Date(time).toJSON()?.replace('T', ' ').slice(0, -1) ?? String(time);
}

export function timeOfDay(time: number): string {
  return instant(time).slice(-'00:00:00.000'.length);
}
