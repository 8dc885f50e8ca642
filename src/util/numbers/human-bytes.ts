const UNITS = 'KMGTP';

/** As in INFO: `512B`, `1.50M`. */
export function humanBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), UNITS.length);
  return power < 1 ? `${bytes}B` : `${(bytes / 1024 ** power).toFixed(2)}${UNITS[power - 1]}`;
}
