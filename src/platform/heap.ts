/** V8's heap, which everything in the process shares. A process that fills it is aborted, with no error to catch. */

import { loadBuiltin } from './builtins.ts';
import { IS_BUN, IS_DENO, totalmem } from './host.ts';

const MB = 2 ** 20;

/** A server that holds less is not what filled the heap, and refusing its clients would not help. */
export const HARMLESS_BYTES: number = MB;

/** By default, the young generation is no more than this share of the heap. */
const YOUNG_SHARE = 0.1;

let given: number | undefined;
let collect: (() => void) | undefined;

/** `used` includes garbage. `limit` is how much may stay alive. */
export function measureHeap(): { used: number; limit: number } {
  if (IS_BUN) return measureBunHeap();
  const { used_heap_size: used, heap_size_limit: total } = loadBuiltin('node:v8').getHeapStatistics();
  given ??= givenLimit();
  return { used, limit: given < total ? given : total * (1 - YOUNG_SHARE) };
}

/** Bun's `node:v8` walks the whole heap at each call. That heap includes buffers, and has no limit but the machine. */
function measureBunHeap(): { used: number; limit: number } {
  given ??= Math.min(givenLimit(), totalmem());
  return { used: process.memoryUsage().heapUsed, limit: given };
}

/** The pages that V8 has taken for all but the young generation, however empty they are. */
export function oldGenerationPageBytes(): number {
  if (IS_BUN) return 0;
  const spaces = loadBuiltin('node:v8').getHeapSpaceStatistics();
  return spaces.reduce((sum, space) => sum + (space.space_name.startsWith('new') ? 0 : space.space_size), 0);
}

/** Node keeps a long string that it makes from a buffer outside the heap, with no limit. Bun and Deno do not. */
export function externalStringBytes(): number {
  if (IS_BUN || IS_DENO) return 0;
  const { external, arrayBuffers } = process.memoryUsage();
  return Math.max(external - arrayBuffers, 0);
}

/** In bytes. `external` is what objects hold outside the heap, and includes `arrayBuffers`. */
export function processMemory(): Record<'rss' | 'heapTotal' | 'heapUsed' | 'external' | 'arrayBuffers', number> {
  return process.memoryUsage();
}

/** The resident set size alone, which is much quicker to read. */
export function residentBytes(): number {
  return process.memoryUsage.rss();
}

/** A full collection, which stops the process for a time that grows with what is alive. */
export function collectGarbage(): void {
  collect ??= globalThis.gc ?? exposeCollector();
  collect();
}

/** V8's own figure includes the young generation, which keeps nothing, and can be most of a heap that was made small. */
function givenLimit(): number {
  const flags = `${process.env.NODE_OPTIONS} ${process.execArgv.join(' ')}`;
  const given = [...flags.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1];
  const megabytes = Number(given) || loadBuiltin('node:worker_threads').resourceLimits.maxOldGenerationSizeMb;
  return megabytes ? megabytes * MB : Infinity;
}

/** The flag reaches only contexts that are made while it is on, so the host's globals stay as they are. */
function exposeCollector(): () => void {
  const { setFlagsFromString } = loadBuiltin('node:v8');
  setFlagsFromString('--expose-gc');
  const exposed = loadBuiltin('node:vm').runInNewContext('globalThis.gc ?? (() => {})');
  setFlagsFromString('--no-expose-gc');
  return exposed;
}
