/** Indexes as commands give them: from 0 for the first element, or from -1 for the last. */

/** Undefined if it is out of range. */
export function resolveIndex(index: number, size: number): number | undefined {
  const resolved = index < 0 ? size + index : index;
  return resolved >= 0 && resolved < size ? resolved : undefined;
}

/** The half-open range that two inclusive indexes select. */
export function resolveRange(start: number, stop: number, size: number): [from: number, to: number] {
  const from = Math.max(start < 0 ? size + start : start, 0);
  const to = Math.min((stop < 0 ? size + stop : stop) + 1, size);
  return from < to ? [from, to] : [0, 0];
}
