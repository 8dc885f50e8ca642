import type { WideBytes } from '../util/bytes/slice.ts';

/** Up to this many bytes, a loop beats the cost of calling into V8's runtime. */
const SHORT = 128;

/** `buffer.copyWithin(target, start, end)`, four bytes at a time. It starts from the end that it moves towards. */
export function shiftBytes(buffer: WideBytes, target: number, start: number, end: number): void {
  const { wide } = buffer;
  const distance = target - start;
  if (end - start > SHORT) {
    buffer.copyWithin(target, start, end);
  } else if (distance < 0) {
    let at = start;
    for (; at + 4 <= end; at += 4) wide.setInt32(at + distance, wide.getInt32(at, true), true);
    for (; at < end; at++) buffer[at + distance] = buffer[at];
  } else {
    let at = end;
    for (; at - 4 >= start; at -= 4) wide.setInt32(at - 4 + distance, wide.getInt32(at - 4, true), true);
    while (--at >= start) buffer[at + distance] = buffer[at];
  }
}
