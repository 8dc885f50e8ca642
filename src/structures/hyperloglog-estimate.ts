/**
 * From a HyperLogLog's registers to a count, by the improved estimator in Otmar Ertl's "New cardinality estimation
 * algorithms for HyperLogLog sketches" (2017).
 *
 * The classic estimate is a harmonic mean of 2^register. It is biased while many registers are still zero, and again
 * when many have run out of hash bits. The paper's two series, sigma and tau, correct those two ends, so that one
 * formula serves every range with no table of biases.
 */

/** The 50 hash bits that do not choose the register give ranks up to 51. */
export const MAX_RANK = 51;

const ALPHA = 0.5 / Math.LN2;

/** `histogram[rank]` says how many of the `registers` hold that rank. */
export function estimate(histogram: Uint32Array, registers: number): number {
  let sum = registers * tau((registers - histogram[MAX_RANK]) / registers);
  for (let rank = MAX_RANK - 1; rank > 0; rank--) sum = (sum + histogram[rank]) / 2;
  sum += registers * sigma(histogram[0] / registers);
  return Math.round((ALPHA * registers * registers) / sum);
}

/** x + the sum over k of x^(2^k) * 2^(k-1), up to the first term too small to count. */
function sigma(x: number): number {
  if (x === 1) return Infinity;
  let sum = x;
  for (let power = x * x, weight = 1; sum + power * weight !== sum; power *= power, weight *= 2) sum += power * weight;
  return sum;
}

/** A third of: 1 - x - the sum over k of (1 - x^(2^-k))^2 * 2^-k. */
function tau(x: number): number {
  if (x === 0 || x === 1) return 0;
  let sum = 1 - x;
  for (let root = Math.sqrt(x), weight = 0.5; ; root = Math.sqrt(root), weight /= 2) {
    const next = sum - (1 - root) ** 2 * weight;
    if (next === sum) return sum / 3;
    sum = next;
  }
}
