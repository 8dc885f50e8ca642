/**
 * Catches misuse of the arena in the tests, as AddressSanitizer does for `malloc`. A shadow table says which slots are
 * live, so a double free throws. Fresh and freed records are *poisoned*, so code that reads uninitialised or freed
 * bytes gets obvious garbage, and not the zeros or the old value that would let it pass.
 */
import { assert } from '../util/assert.ts';

const UNINITIALISED = 0xaa;
const FREED = 0xdd;

/** For each page, a flag for each slot. */
const LIVE_SLOTS = new WeakMap<Buffer, Uint8Array>();

export function markAllocated(page: Buffer, offset: number, slotBytes: number): void {
  const slot = offset / slotBytes;
  const slotCount = Math.floor(page.length / slotBytes);
  let live = LIVE_SLOTS.get(page);
  // A spare page may come back with another size class.
  if (live?.length !== slotCount) {
    live = new Uint8Array(slotCount);
    LIVE_SLOTS.set(page, live);
  }
  assert(live[slot] === 0, 'a free list holds only free slots');
  live[slot] = 1;
  poison(page, offset, slotBytes, UNINITIALISED);
}

export function markFreed(page: Buffer, offset: number, slotBytes: number): void {
  const slot = offset / slotBytes;
  const live = LIVE_SLOTS.get(page);
  assert(live?.[slot] === 1, 'only a live record is freed (double free)');
  live[slot] = 0;
  poison(page, offset, slotBytes, FREED);
}

function poison(page: Buffer, offset: number, slotBytes: number, byte: number): void {
  // A record with a page of its own stays readable after it is freed.
  if (slotBytes < page.length) page.fill(byte, offset, offset + slotBytes);
}
