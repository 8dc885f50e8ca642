/** False everywhere but under Vitest, whose config swaps this module. A bundler inlines it and drops the checks. */
export const ASSERTIONS: boolean = false;
