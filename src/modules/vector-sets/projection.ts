/**
 * REDUCE: shortens vectors by multiplying them with a fixed matrix. Each output is the sum of all inputs under another
 * pattern of signs, the rows of a Hadamard matrix. Those rows are orthogonal, so angles are roughly kept.
 */
import { bitCount } from './quantization.ts';

/** 256 MB of floats. */
export const MAX_PROJECTION_ENTRIES = 2 ** 26;

export class Projection {
  constructor(
    readonly inputDimension: number,
    /** A row for each output. It is never edited, so copies of a set share it. */
    readonly matrix: Float32Array,
  ) {}

  static hadamard(inputs: number, outputs: number): Projection {
    const weight = 1 / Math.sqrt(inputs);
    const matrix = new Float32Array(inputs * outputs);
    for (let row = 0; row < outputs; row++) {
      for (let i = 0; i < inputs; i++) matrix[row * inputs + i] = bitCount(row & i) & 1 ? -weight : weight;
    }
    return new Projection(inputs, matrix);
  }

  /** Undefined unless the bytes are a whole matrix of this shape. */
  static fromBytes(inputs: number, outputs: number, bytes: Uint8Array): Projection | undefined {
    if (outputs > inputs || bytes.length !== inputs * outputs * Float32Array.BYTES_PER_ELEMENT) return undefined;
    return new Projection(inputs, new Float32Array(new Uint8Array(bytes).buffer));
  }

  get bytes(): Buffer {
    return Buffer.from(this.matrix.buffer);
  }

  apply(vector: Float32Array): Float32Array {
    const { matrix, inputDimension } = this;
    return new Float32Array(matrix.length / inputDimension).map((_, row) => {
      const start = row * inputDimension;
      let sum = 0;
      for (let i = 0; i < inputDimension; i++) sum = Math.fround(sum + Math.fround(matrix[start + i] * vector[i]));
      return sum;
    });
  }
}
