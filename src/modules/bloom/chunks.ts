/**
 * Moving a filter in pieces, with SCANDUMP and LOADCHUNK. The first piece is a header, and the rest are the filter's
 * arrays, end to end. The iterator that comes with a piece is one more than the number of those bytes up to its end.
 */
import type { Call } from '../../engine/call.ts';
import { EMPTY, Slice } from '../../util/bytes/slice.ts';

export const AFTER_HEADER = 1;
const MAX_CHUNK_BYTES = 16 * 1024 * 1024;

/** Taking the arrays end to end, the bytes from `offset` to the end of its array. None if it is in no array. */
export function restOfArray(arrays: readonly Buffer[], offset: number): Slice {
  let start = offset;
  for (const array of arrays) {
    if (start >= 0 && start < array.length) return Slice.of(array).sub(start);
    start -= array.length;
  }
  return EMPTY;
}

export function firstChunk(bytes: Slice): Slice {
  return bytes.sub(0, Math.min(bytes.length, MAX_CHUNK_BYTES));
}

/**
 * A new filter's shape may come from the options, and a replica or the next start may have others. So a new filter is
 * propagated as its header, which says everything.
 */
export function propagateHeader(call: Call, loadChunk: string, key: Slice, header: () => Slice): void {
  if (call.engine.propagation.isActive) call.propagateAs(loadChunk, key, AFTER_HEADER, header());
}
