/** Vectors kept as floats, under one of the three usual metrics. */
import { padded, Space, UNROLL, type Vector } from './space.ts';

/** The distances: the squared Euclidean one, 1 − the inner product, and 1 − the cosine. */
export type Metric = 'L2' | 'IP' | 'COSINE';
type Floats = Float32Array | Float64Array;

export class FloatSpace extends Space {
  private floats: Floats;
  private readonly width: number;

  constructor(
    dimension: number,
    private readonly metric: Metric,
    private readonly type: Float32ArrayConstructor | Float64ArrayConstructor = Float32Array,
  ) {
    super(dimension, padded(dimension) * type.BYTES_PER_ELEMENT);
    this.width = padded(dimension);
    this.floats = new type(0);
  }

  /** For the cosine, a vector is scaled to length 1 now, which leaves only an inner product to each distance. */
  write(row: number, vector: Vector): void {
    const { floats, width } = this;
    const start = row * width;
    floats.set(vector, start);
    if (this.metric !== 'COSINE') return;
    const norm = Math.sqrt(innerProduct(floats, start, start, width)) || 1;
    for (let i = start; i < start + width; i++) floats[i] /= norm;
  }

  distance(a: number, b: number): number {
    const { floats, width } = this;
    return ordered(
      this.metric === 'L2'
        ? squaredDistance(floats, a * width, b * width, width)
        : 1 - innerProduct(floats, a * width, b * width, width),
    );
  }

  protected view(buffer: ArrayBuffer): void {
    this.floats = new this.type(buffer);
  }
}

/** A vector with NaN in it is farthest of all. As NaN it would compare with nothing, and disorder a heap. */
export function ordered(distance: number): number {
  return Number.isNaN(distance) ? Infinity : distance;
}

/** Two sums let the processor overlap the additions, and `| 0` spares each index a check for overflow. */
export function innerProduct(floats: Floats, a: number, b: number, width: number): number {
  let even = 0;
  let odd = 0;
  for (let i = a | 0, j = b | 0, end = (a + width) | 0; i < end; i = (i + UNROLL) | 0, j = (j + UNROLL) | 0) {
    even += floats[i] * floats[j] + floats[(i + 2) | 0] * floats[(j + 2) | 0];
    odd += floats[(i + 1) | 0] * floats[(j + 1) | 0] + floats[(i + 3) | 0] * floats[(j + 3) | 0];
  }
  return even + odd;
}

function squaredDistance(floats: Floats, a: number, b: number, width: number): number {
  let even = 0;
  let odd = 0;
  for (let i = a | 0, j = b | 0, end = (a + width) | 0; i < end; i = (i + UNROLL) | 0, j = (j + UNROLL) | 0) {
    const d0 = floats[i] - floats[j];
    const d1 = floats[(i + 1) | 0] - floats[(j + 1) | 0];
    const d2 = floats[(i + 2) | 0] - floats[(j + 2) | 0];
    const d3 = floats[(i + 3) | 0] - floats[(j + 3) | 0];
    even += d0 * d0 + d2 * d2;
    odd += d1 * d1 + d3 * d3;
  }
  return even + odd;
}
