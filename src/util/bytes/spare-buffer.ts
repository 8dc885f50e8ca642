import { type WideBytes, widen } from './slice.ts';

const LARGE_BYTES = 64 * 1024;

/**
 * A large buffer that is out of use, kept only until the next garbage collection. Allocating a megabyte costs more than
 * filling it, since the system must supply and clear its pages, and V8 collects more often as they add up.
 */
export class SpareBuffer {
  private spare: WeakRef<WideBytes> | undefined = undefined;

  /** A buffer of at least `length` bytes, whose contents are arbitrary. */
  take(length: number): WideBytes {
    const spare = length < LARGE_BYTES ? undefined : this.spare?.deref();
    if (spare === undefined || spare.length < length) return widen(Buffer.allocUnsafe(length));
    this.spare = undefined;
    return spare;
  }

  /** Nothing may read the buffer after the next `take`. */
  giveBack(buffer: WideBytes): void {
    if (buffer.length >= LARGE_BYTES) this.spare = new WeakRef(buffer);
  }
}
