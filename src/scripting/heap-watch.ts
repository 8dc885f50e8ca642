import { createRequire } from 'node:module';
import type { getHeapStatistics } from 'node:v8';

/** The share of the heap's free room that one script may take. A growing array needs the rest for its next copy. */
const ALLOWED_SHARE = 0.5;

/** Lua's values live on V8's heap, and a process that fills it dies. This notices a script that is on its way there. */
export class HeapWatch {
  /** Loaded only once a script is slow, since the module would add to every start-up. */
  private readonly read: typeof getHeapStatistics = createRequire(process.execPath)('node:v8').getHeapStatistics;
  private baseline = Infinity;

  isExhausted(): boolean {
    const { used_heap_size: used, heap_size_limit: limit } = this.read();
    this.baseline = Math.min(this.baseline, used);
    return used - this.baseline > (limit - this.baseline) * ALLOWED_SHARE;
  }
}
