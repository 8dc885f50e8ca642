/** What the vector set commands have in common. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import type { ElementsView } from '../elements.ts';
import type { Projection } from '../projection.ts';
import { MAX_DIMENSION } from '../quantization.ts';
import { VectorSet } from '../vector-set.ts';

/** Redis's module declares no key specifications, so even its readers get the widest. */
export const COMMON = { since: '8.0.0', keys: [keyAt(1, 'RW', 'access', 'update')], isUpperCase: true } as const;
export const INVALID_VECTOR = new ReplyError('ERR invalid vector specification');
const INVALID_EF = new ReplyError('ERR invalid EF');
const MAX_EF = 1_000_000;

export function elementsAt({ db }: Call, key: Slice): ElementsView | undefined {
  return db.read(key, VectorSet)?.elements;
}

/** Reads `FP32 bytes` or `VALUES count value ...`. */
export function readVector(args: Args): Float32Array {
  if (args.accept('FP32', 1)) {
    const bytes = args.next();
    const dimension = bytes.length / Float32Array.BYTES_PER_ELEMENT;
    if (!Number.isInteger(dimension) || dimension < 1 || dimension > MAX_DIMENSION) throw INVALID_VECTOR;
    return new Float32Array(new Uint8Array(bytes.view()).buffer);
  }
  if (!args.accept('VALUES', 1)) throw INVALID_VECTOR;
  const vector = new Float32Array(args.integerIn(1, Math.min(MAX_DIMENSION, args.remaining - 1), INVALID_VECTOR));
  for (let i = 0; i < vector.length; i++) vector[i] = args.double(INVALID_VECTOR);
  return vector;
}

export function readEf(args: Args): number {
  return args.integerIn(1, MAX_EF, INVALID_EF);
}

export function project(vector: Float32Array, projection: Projection): Float32Array {
  if (vector.length === projection.inputDimension) return projection.apply(vector);
  throw new ReplyError(
    `ERR Input dimension mismatch for projection - got ${vector.length} but projection expects ${projection.inputDimension}`,
  );
}

export function dimensionMismatch(vector: Float32Array, dimension: number): ReplyError {
  return new ReplyError(`ERR Vector dimension mismatch - got ${vector.length} but set has ${dimension}`);
}

/** From 1 for the same direction to 0 for the opposite one. */
export function similarityAt(distance: number): number {
  return 1 - distance / 2;
}
