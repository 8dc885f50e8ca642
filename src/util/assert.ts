declare global {
  /** True under Vitest. The build defines it as false, which removes the checks, and elsewhere it is undefined. */
  var RESPLICA_DEBUG: boolean | undefined;
}

/**
 * Asserts an invariant in the tests, like Redis's `debugServerAssert`. Put each call behind
 * `if (globalThis.RESPLICA_DEBUG)`, so that the build can drop the condition too.
 */
export function assert(holds: boolean, invariant: string): asserts holds {
  if (!holds) throw new Error(`broken invariant: ${invariant}`);
}
