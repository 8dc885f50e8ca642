/**
 * Assertions of the invariants that the data structures state, like Redis's `debugServerAssert`. Write them as
 * `if (ASSERTIONS) assert(...)`, so that the condition is not even evaluated when they are off.
 */
export function assert(holds: boolean, invariant: string): asserts holds {
  if (!holds) throw new Error(`broken invariant: ${invariant}`);
}
