/**
 * How a vector set stores a vector. Similarity is the cosine, which depends on direction alone, so a vector is split
 * into its length (the *norm*) and a unit vector. The unit vector is then *quantized*, which trades precision for size:
 *
 *     f32    a float for each component
 *     int8   a byte: the component as a share of the largest one (the *range*), from −127 to 127
 *     bin    a bit: whether it is positive. The distance is the share of bits that differ.
 *
 * A row is the norm, the range, and then this *code*. Redis computes in single precision, and users see the results in
 * VEMB and in scores, so each step here is rounded with `Math.fround`, and sums are taken in the same order.
 */
import { innerProduct, ordered } from './graph/float-space.ts';
import { padded, Space, type Vector } from './graph/space.ts';

const { fround, imul } = Math;

/** In the order of their numbers in an RDB file. */
export const QUANTIZATIONS = ['f32', 'int8', 'bin'] as const;
export type Quantization = (typeof QUANTIZATIONS)[number];

export const MAX_DIMENSION = 65_536;
const WORD_BYTES = 4;
/** Where the parts of a row are, in words. */
const Row = { norm: 0, range: 1, code: 2 } as const;
const INT8_MAX = 127;
/** From this dimension on, Redis's int8 distance uses AVX2, whose fused multiply-add rounds once and not twice. */
const FUSED_FROM = 32;

export interface Encoded {
  readonly norm: number;
  /** Zero but for int8. */
  readonly range: number;
  readonly code: Buffer;
}

export abstract class QuantizedSpace extends Space {
  abstract readonly quantization: Quantization;
  protected floats = new Float32Array(0);
  protected words = new Int32Array(0);
  protected readonly rowWords: number;

  constructor(
    dimension: number,
    readonly codeBytes: number,
    paddedBytes: number = codeBytes,
  ) {
    super(dimension, Row.code * WORD_BYTES + paddedBytes);
    this.rowWords = this.rowBytes / WORD_BYTES;
  }

  /** The vector as nearly as the row can tell. */
  abstract read(row: number): Float32Array;
  /** Writes the code, and the range if there is one, into a row of zeros that begins at this word. */
  protected abstract quantize(start: number, unit: Float32Array): void;

  write(row: number, vector: Vector): void {
    const { dimension } = this;
    const start = row * this.rowWords;
    const unit = new Float32Array(vector);
    let squares = 0;
    let i = 0;
    for (; i + 4 <= dimension; i += 4) squares = fround(squares + fourProducts(unit, i, i));
    for (; i < dimension; i++) squares = fround(squares + fround(unit[i] * unit[i]));
    const norm = squares === 0 ? 1 : fround(Math.sqrt(squares));
    for (i = 0; i < dimension; i++) unit[i] /= norm;
    this.words.fill(0, start, start + this.rowWords);
    this.floats[start + Row.norm] = norm;
    this.quantize(start, unit);
  }

  /** The distance as Redis reports it. A search ranks by `distance`, which may skip the rounding. */
  roundedDistance(a: number, b: number): number {
    return this.distance(a, b);
  }

  /** Its code is borrowed until the space is next edited. */
  encoded(row: number): Encoded {
    const start = row * this.rowWords;
    const code = Buffer.from(this.bytes.buffer, (start + Row.code) * WORD_BYTES, this.codeBytes);
    return { norm: this.floats[start + Row.norm], range: this.floats[start + Row.range], code };
  }

  restore(row: number, { norm, range, code }: Encoded): void {
    const start = row * this.rowWords;
    this.floats[start + Row.norm] = norm;
    this.floats[start + Row.range] = this.quantization === 'int8' ? range : 0;
    this.bytes.set(code, (start + Row.code) * WORD_BYTES);
  }

  protected view(buffer: ArrayBuffer): void {
    this.floats = new Float32Array(buffer);
    this.words = new Int32Array(buffer);
  }
}

class Float32Space extends QuantizedSpace {
  readonly quantization = 'f32';

  constructor(dimension: number) {
    super(dimension, dimension * WORD_BYTES, padded(dimension) * WORD_BYTES);
  }

  distance(a: number, b: number): number {
    const { floats, rowWords } = this;
    return ordered(1 - innerProduct(floats, a * rowWords + Row.code, b * rowWords + Row.code, rowWords - Row.code));
  }

  override roundedDistance(a: number, b: number): number {
    const { floats, dimension } = this;
    const x = a * this.rowWords + Row.code;
    const y = b * this.rowWords + Row.code;
    let low = 0;
    let high = 0;
    let i = 0;
    for (; i + 8 <= dimension; i += 8) {
      low = fround(low + fourProducts(floats, x + i, y + i));
      high = fround(high + fourProducts(floats, x + i + 4, y + i + 4));
    }
    for (; i < dimension; i++) low = fround(low + fround(floats[x + i] * floats[y + i]));
    return fround(1 - fround(low + high));
  }

  read(row: number): Float32Array {
    const start = row * this.rowWords;
    const norm = this.floats[start + Row.norm];
    return this.floats.subarray(start + Row.code, start + Row.code + this.dimension).map((unit) => unit * norm);
  }

  protected quantize(start: number, unit: Float32Array): void {
    this.floats.set(unit, start + Row.code);
  }
}

class Int8Space extends QuantizedSpace {
  readonly quantization = 'int8';

  constructor(dimension: number) {
    super(dimension, dimension, padded(dimension, WORD_BYTES));
  }

  /** Loads four components at once, and takes them apart with shifts, which cost less than the loads they save. */
  distance(a: number, b: number): number {
    const { words, floats, rowWords } = this;
    const first = imul(a, rowWords);
    const second = imul(b, rowWords);
    const end = (first + rowWords) | 0;
    let dot = 0;
    for (let i = (first + Row.code) | 0, j = (second + Row.code) | 0; i < end; i = (i + 1) | 0, j = (j + 1) | 0) {
      const x = words[i];
      const y = words[j];
      const low = imul((x << 24) >> 24, (y << 24) >> 24) + imul((x << 16) >> 24, (y << 16) >> 24);
      dot = (dot + low + imul((x << 8) >> 24, (y << 8) >> 24) + imul(x >> 24, y >> 24)) | 0;
    }
    const scale = fround(fround(floats[first + Row.range] / INT8_MAX) * fround(floats[second + Row.range] / INT8_MAX));
    const cosine = fround(dot) * scale;
    const distance = fround(1 - (this.dimension < FUSED_FROM ? fround(cosine) : cosine));
    return Math.min(Math.max(distance, 0), 2);
  }

  read(row: number): Float32Array {
    const { bytes, floats } = this;
    const start = row * this.rowWords;
    const [norm, range] = [floats[start + Row.norm], floats[start + Row.range]];
    const code = (start + Row.code) * WORD_BYTES;
    const vector = new Float32Array(this.dimension);
    for (let i = 0; i < vector.length; i++)
      vector[i] = fround(fround(((bytes[code + i] << 24) >> 24) * range) / INT8_MAX) * norm;
    return vector;
  }

  protected quantize(start: number, unit: Float32Array): void {
    const code = (start + Row.code) * WORD_BYTES;
    let range = 0;
    for (let i = 0; i < unit.length; i++) if (Math.abs(unit[i]) > range) range = Math.abs(unit[i]);
    this.floats[start + Row.range] = range;
    const scale = fround(INT8_MAX / range);
    for (let i = 0; i < unit.length; i++) {
      // C rounds a half away from zero, and JavaScript rounds it up.
      const steps = Math.round(Math.abs(fround(unit[i] * scale)));
      this.bytes[code + i] = unit[i] < 0 ? -steps : steps;
    }
  }
}

class BitSpace extends QuantizedSpace {
  readonly quantization = 'bin';

  constructor(dimension: number) {
    super(dimension, padded(dimension, 64) / 8);
  }

  distance(a: number, b: number): number {
    const { words, rowWords } = this;
    let differing = 0;
    for (let i = Row.code; i < rowWords; i++) differing += bitCount(words[a * rowWords + i] ^ words[b * rowWords + i]);
    return fround((2 * differing) / this.dimension);
  }

  read(row: number): Float32Array {
    const { code } = this.encoded(row);
    return new Float32Array(this.dimension).map((_, i) => ((code[i >> 3] >> (i & 7)) & 1 ? 1 : -1));
  }

  protected quantize(start: number, unit: Float32Array): void {
    for (let i = 0; i < unit.length; i++) if (unit[i] > 0) this.words[start + Row.code + (i >> 5)] |= 1 << (i & 31);
  }
}

export function quantizedSpace(quantization: Quantization, dimension: number): QuantizedSpace {
  return new { f32: Float32Space, int8: Int8Space, bin: BitSpace }[quantization](dimension);
}

/** Adds up the bits in pairs, then in fours, then in bytes. */
export function bitCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function fourProducts(floats: Float32Array, a: number, b: number): number {
  let sum = 0;
  for (let i = 0; i < 4; i++) sum = fround(sum + fround(floats[a + i] * floats[b + i]));
  return sum;
}
