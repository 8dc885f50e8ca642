import type { Int64 } from '../../util/numbers/int64.ts';

/**
 * The half-open range that two inclusive offsets select among `length` bytes or bits. A negative offset counts from
 * the end. Unlike a list's range, one that ends before the beginning still takes the first unit.
 */
export function clampedRange(start: Int64, end: Int64, length: number): [from: number, to: number] {
  const resolve = (offset: Int64): number => Math.max(Number(offset) + (offset < 0 ? length : 0), 0);
  const from = resolve(start);
  const to = Math.min(resolve(end) + 1, length);
  return from < to ? [from, to] : [0, 0];
}

/** As `clampedRange`, except that negative offsets in the wrong order select nothing, however far out they lie. */
export function stringRange(start: Int64, end: Int64, length: number): [from: number, to: number] {
  return start < 0 && start > end ? [0, 0] : clampedRange(start, end, length);
}
