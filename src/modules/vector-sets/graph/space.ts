/**
 * Where an index keeps its vectors: as numbered rows of one buffer, so that a distance is a loop over adjacent memory
 * and no vector is an object. A subclass says how a vector is encoded in a row, and how far apart two rows are.
 */
export type Vector = ArrayLike<number>;

/** The distance loops take this many components at a step, so rows are padded with zeros to a multiple of it. */
export const UNROLL = 4;

export abstract class Space {
  protected bytes = new Uint8Array(0);

  constructor(
    readonly dimension: number,
    readonly rowBytes: number,
  ) {}

  /** Encodes a vector of `dimension` components. */
  abstract write(row: number, vector: Vector): void;
  /** Smaller is nearer. */
  abstract distance(a: number, b: number): number;
  /** Makes the subclass's typed views of a new buffer. */
  protected abstract view(buffer: ArrayBuffer): void;

  /** Moves to a new buffer with room for so many rows, keeping those that fit. */
  resize(rows: number): void {
    const bytes = new Uint8Array(rows * this.rowBytes);
    bytes.set(this.bytes.subarray(0, bytes.length));
    this.bytes = bytes;
    this.view(bytes.buffer);
  }

  move(from: number, to: number): void {
    this.bytes.copyWithin(to * this.rowBytes, from * this.rowBytes, (from + 1) * this.rowBytes);
  }

  clone(): this {
    const copy: this = Object.assign(Object.create(Object.getPrototypeOf(this)), this);
    copy.resize(this.bytes.length / this.rowBytes);
    return copy;
  }
}

export function padded(count: number, multiple: number = UNROLL): number {
  return Math.ceil(count / multiple) * multiple;
}
