import { NO_BYTES } from '../util/bytes/slice.ts';

/**
 * The input that has arrived and has not been decoded yet, for a decoder that starts a record over when it runs out.
 * It is worth another try only once the input has doubled, which keeps the work linear however long the record is.
 */
export class PendingInput {
  /** Where it starts in the whole input. */
  offset = 0;
  private chunks: Buffer[] = [];
  private length = 0;
  private worthTrying = 0;

  /** The chunk must not be overwritten afterwards. Says whether there is now enough to try again. */
  add(chunk: Buffer): boolean {
    if (chunk.length > 0) this.chunks.push(chunk);
    this.length += chunk.length;
    return this.length >= this.worthTrying;
  }

  bytes(): Buffer {
    if (this.chunks.length > 1) this.chunks = [Buffer.concat(this.chunks)];
    return this.chunks[0] ?? NO_BYTES;
  }

  /** Drops the first `count` of `bytes()`. `wanted` is how far into them the decoder had tried to read. */
  consume(count: number, wanted = 0): void {
    this.chunks = count < this.length ? [this.bytes().subarray(count)] : [];
    this.offset += count;
    this.length -= count;
    this.worthTrying = Math.max(wanted - count, this.length * 2);
  }
}
