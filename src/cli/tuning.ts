import { setFlagsFromString } from 'node:v8';

/** These settings hold for the whole process, which is why an embedded server leaves them be. */
export function tuneV8(): void {
  // Almost nothing on the heap outlives its command. So a young generation that grew would add 30 MB to the process
  // for little speed, and a scavenge on one thread is over before helper threads could wake.
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--no-parallel-scavenge');
  // V8 would let the old generation grow to four times what is alive, so evicted keys would take more than `maxmemory`.
  setFlagsFromString('--heap-growing-percent=20');
  // V8 collects no type feedback in a function's first calls, so it never sees the connection handshake. The next
  // client to connect would then deoptimise the dispatcher.
  setFlagsFromString('--no-lazy-feedback-allocation');
  // A command passes through dozens of small functions, and V8 would stop inlining them after 920 bytes of bytecode.
  // A larger budget costs compile time in the first seconds, and then saves a tenth of the CPU time of each command.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=3000');
}
