import { setFlagsFromString } from 'node:v8';

/** These settings hold for the whole process, which is why an embedded server leaves them be. */
export function tuneV8(): void {
  // Almost nothing on the heap outlives its command. So a young generation that grew would add 30 MB to the process
  // for little speed, and one thread collects it sooner than it could wake others to help.
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--no-parallel-scavenge');
  // V8 would let the old generation grow to four times what is alive, so evicted keys would take more than `maxmemory`.
  setFlagsFromString('--heap-growing-percent=20');
  // V8 would take no notes on a function's first calls, which are a client's greeting. The next client to connect
  // would then surprise the optimised dispatcher, and have it thrown away.
  setFlagsFromString('--no-lazy-feedback-allocation');
  // A command passes through dozens of small functions, and V8 would stop copying them into their callers after 920
  // bytes. More takes longer to compile, once, and then runs faster.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=3000');
}
