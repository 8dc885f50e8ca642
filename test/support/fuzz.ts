import fc from 'fast-check';

const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);

/** To give a fuzz test as its timeout. */
export const FUZZ_TIMEOUT = 60_000 + SECONDS * 1000;

/** Checks a property for a few seeded runs, or, if FUZZ_SECONDS is set, for that long. */
export function fuzz(property, numRuns = 300) {
  return fc.assert(property, SECONDS > 0 ? { numRuns: 2 ** 31, interruptAfterTimeLimit: SECONDS * 1000 } : { numRuns });
}
