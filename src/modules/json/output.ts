import { MAX_REPLY_BYTES, REPLY_TOO_LARGE } from '../../protocol/reply.ts';
import { NO_BYTES, Slice, type WideBytes, widen } from '../../util/bytes/slice.ts';

const MIN_CAPACITY = 256;
const MAX_KEPT_CAPACITY = 256 * 1024;
/** Text up to this long is quicker to copy in a loop than through Node. */
const SHORT_TEXT = 48;

/** A growing buffer, into which a tree is written as text or as CBOR. */
export class Output {
  protected buffer: WideBytes = NO_BYTES;
  protected length = 0;

  /** What was written, which lasts until the next write. A large buffer is not kept for that one. */
  protected take(): Slice {
    const written = new Slice(this.buffer, 0, this.length);
    this.length = 0;
    if (this.buffer.length > MAX_KEPT_CAPACITY) this.buffer = NO_BYTES;
    return written;
  }

  protected byte(byte: number): void {
    this.reserve(1)[this.length++] = byte;
  }

  protected text(text: string): void {
    const buffer = this.reserve(text.length);
    const { length } = this;
    if (text.length > SHORT_TEXT) buffer.write(text, length, 'latin1');
    else for (let i = 0; i < text.length; i++) buffer[length + i] = text.charCodeAt(i);
    this.length = length + text.length;
  }

  /** Returns the buffer, with room for so many more bytes. */
  protected reserve(bytes: number): WideBytes {
    if (this.length + bytes > this.buffer.length) this.grow(this.length + bytes);
    return this.buffer;
  }

  private grow(needed: number): void {
    if (needed > MAX_REPLY_BYTES) {
      this.take();
      throw REPLY_TOO_LARGE;
    }
    const grown = Buffer.allocUnsafeSlow(Math.min(Math.max(needed * 2, MIN_CAPACITY), MAX_REPLY_BYTES));
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = widen(grown);
  }
}
