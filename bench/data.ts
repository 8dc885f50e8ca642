/** The data that the core types' workloads start from. Each function gives the command that makes one key. */
import { noise, times } from './workload.ts';

/** The elements of a small collection, which has a compact encoding, and of a large one. */
export const FEW = 10;
export const MANY = 5000;
/** The elements that a large workload passes or asks for. */
export const SOME = 100;

export const VALUE = 'x'.repeat(32);
export const MEGABYTE = 2 ** 20;

export const bytes = (length, seed = 0) =>
  Buffer.from(new Uint8Array(length).map((_, n) => noise(n + seed * length) * 256));
export const text = (length, seed = 0) =>
  bytes(length, seed)
    .map((byte) => 97 + (byte % 26))
    .toString();
/** As a price or a rating is, with two decimals. */
export const score = (n) => Math.round(noise(n) * 100_000) / 100;
export const members = (count, from = 0) => times(count, (n) => `member:${from + n}`);
export const fields = (count, from = 0) => times(count, (n) => `field:${from + n}`);
export const fieldsAndValues = (count, from = 0) => fields(count, from).flatMap((field, n) => [field, `value:${n}`]);

export const hash = (key, count) => ['HSET', key, ...fieldsAndValues(count)];
export const list = (key, count) => ['RPUSH', key, ...members(count)];
export const set = (key, count, from = 0) => ['SADD', key, ...members(count, from)];
export const sortedSet = (key, count, from = 0) => [
  ...['ZADD', key],
  ...members(count, from).flatMap((member, n) => [score(from + n), member]),
];

/** The same command on a small and on a large collection, which `make(count)` gives the commands for. */
export function both(timed, make, options = {}) {
  return [
    { size: 'small', timed, given: () => make(FEW), ...options },
    { size: 'large', timed, given: () => make(MANY), ...options },
  ];
}
