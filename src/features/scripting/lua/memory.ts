/**
 * Ends a script before it fills V8's heap, which would abort the process.
 *
 * Whatever allocates for a script says so first, with an estimate. The estimates only decide when to measure the heap,
 * so they can be rough, and nothing is subtracted for garbage. Only a measurement, taken after a full collection,
 * refuses.
 *
 * V8 joins two strings without copying them, as a *rope*, and allocates the whole when its characters are first read.
 * Nothing tells a rope from a flat string. So a string's length is counted each time it is read, and not when it is
 * made.
 *
 * All the servers of a process share one heap, so they share this count too.
 */

import { collectGarbage, externalStringBytes, measureHeap, oldGenerationPageBytes } from '../../../platform/heap.ts';
import { stopwatch } from '../../../util/clock.ts';
import { MB } from '../../../util/numbers/units.ts';
import { ReplyError } from '../../../util/reply-error.ts';

/** It is no LuaError, so `pcall` does not catch it. */
export const OUT_OF_MEMORY = new ReplyError('ERR not enough memory');

/** An element of an array. */
export const SLOT_BYTES = 8;
/** A small object: a table, a closure, or a node of a rope with its piece. */
export const OBJECT_BYTES = 96;

/** Shares of the heap. The gap between them keeps a script near the limit from causing one collection after another. */
const COLLECT_ABOVE = 0.8;
const REFUSE_ABOVE = 0.7;
const USUAL_PAGE_FILL = 0.9;
const MIN_BYTES_PER_CHECK = 2 * MB;
/** The headroom is checked this many times before it is used up, in case the estimates are too low. */
const CHECKS_PER_ROOM = 32;
/**
 * No machine fills fresh memory faster. Measuring is slow on some runtimes, and needless until the room could be gone.
 */
const MAX_BYTES_PER_MS = 16 * MB;

const meter = { bytesUntilCheck: MIN_BYTES_PER_CHECK, room: 0, measuredAt: 0 };

/** Throws OUT_OF_MEMORY if the heap has no room for about so many bytes. */
export function allocate(bytes: number): void {
  meter.bytesUntilCheck -= bytes;
  if (meter.bytesUntilCheck < 0) check(bytes);
}

/** For a string whose characters are about to be read. */
export function reading(text: string): string {
  allocate(text.length);
  return text;
}

/** As `pieces.join`, which copies them all. */
export function join(pieces: readonly string[], separator: string): string {
  let length = 0;
  for (let i = 0; i < pieces.length; i++) length += pieces[i].length + separator.length;
  allocate(length);
  return pieces.join(separator);
}

function check(bytes: number): void {
  meter.bytesUntilCheck = 0;
  // What is large is mostly made beside a copy: a string's edited form, or an array's next size.
  const needed = 2 * bytes;
  if (needed + (stopwatch() - meter.measuredAt) * MAX_BYTES_PER_MS > meter.room) measure(needed);
  meter.bytesUntilCheck = Math.max(Math.floor(meter.room / CHECKS_PER_ROOM), MIN_BYTES_PER_CHECK);
}

function measure(needed: number): void {
  const { used, limit } = measureHeap();
  meter.room = 0;
  let total = footprint(used) + needed;
  if (total > limit * COLLECT_ABOVE) {
    total = footprintOfSurvivors() + needed;
    // What one collection frees in the background leaves the statistics only after the next.
    if (total > limit * REFUSE_ABOVE) total = footprintOfSurvivors() + needed;
    if (total > limit * REFUSE_ABOVE) throw OUT_OF_MEMORY;
  }
  meter.room = limit * COLLECT_ABOVE - total;
  meter.measuredAt = stopwatch();
}

function footprintOfSurvivors(): number {
  collectGarbage();
  return footprint(measureHeap().used);
}

/**
 * V8's limit applies to whole pages, and strings of about 100 KB leave up to half of each page empty. The strings that
 * live outside the heap count too.
 */
function footprint(used: number): number {
  return Math.max(used, oldGenerationPageBytes() * USUAL_PAGE_FILL) + externalStringBytes();
}
