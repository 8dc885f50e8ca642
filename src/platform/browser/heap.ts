/**
 * A browser neither tells a script how full its heap is, nor collects garbage on request. So the heap always looks
 * empty, and only what is too large all by itself is refused. `maxmemory` goes by the server's own accounting, and works.
 */
import type * as node from '../heap.ts';

/** What a tab can count on, on a desktop. */
const ASSUMED_LIMIT = 2 ** 30;

const unknown = (): number => 0;

export const HARMLESS_BYTES: number = 2 ** 20;
export const measureHeap: typeof node.measureHeap = () => ({ used: 0, limit: ASSUMED_LIMIT });
export const oldGenerationPageBytes = unknown;
export const externalStringBytes = unknown;
export const residentBytes = unknown;

export function processMemory(): ReturnType<typeof node.processMemory> {
  return { rss: 0, heapTotal: 0, heapUsed: 0, external: 0, arrayBuffers: 0 };
}

export function collectGarbage(): void {}
