import { loadBuiltin } from '../util/builtins.ts';

/** The share of the heap's free room that one script may take. A growing array needs the rest for its next copy. */
const ALLOWED_SHARE = 0.5;

/** Lua's values live on V8's heap, and a process that fills it dies. This notices a script that is on its way there. */
export class HeapWatch {
  private readonly v8 = loadBuiltin('node:v8');
  private baseline = Infinity;

  isExhausted(): boolean {
    const { used_heap_size: used, heap_size_limit: limit } = this.v8.getHeapStatistics();
    this.baseline = Math.min(this.baseline, used);
    return used - this.baseline > (limit - this.baseline) * ALLOWED_SHARE;
  }
}
