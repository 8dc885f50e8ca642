import { setFlagsFromString } from 'node:v8';
import type { Config } from '../config/config.ts';

/** These settings hold for the whole process, which is why an embedded server leaves them be. */
export function tuneV8(): void {
  // Almost nothing on the heap outlives its command. So a young generation that grew would add 30 MB to the process
  // for little speed, and a scavenge on one thread is over before helper threads could wake.
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--no-parallel-scavenge');
  // V8 collects no type feedback in a function's first calls, so it never sees the connection handshake. The next
  // client to connect would then deoptimise the dispatcher.
  setFlagsFromString('--no-lazy-feedback-allocation');
  // A command passes through dozens of small functions, and V8 would stop inlining them after 920 bytes of bytecode.
  // A larger budget costs compile time in the first seconds, and then saves some of the CPU time of each command.
  // The compiler's working memory grows with it, and stays in the process: from 1,500 to 3,000, by 8 MB.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=2000');
  // Every value passes through the same few lines of the database. Past four classes, V8 would look each property up in
  // a hash table there.
  setFlagsFromString('--max-valid-polymorphic-map-count=10');
}

/**
 * V8 would let the old generation grow to four times what is alive. Streams and the modules' values have objects
 * there, so under `maxmemory` their evicted keys would take more than the cap. Collecting that often costs much CPU
 * time, which only a server with a cap pays.
 */
export function paceCollections(config: Config): void {
  config.follow(['maxmemory'], () => {
    setFlagsFromString(`--heap-growing-percent=${config.values.maxmemory > 0 ? 15 : 100}`);
  });
}
