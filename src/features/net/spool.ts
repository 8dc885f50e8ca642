/**
 * Bytes that wait for a slow reader, in pieces of a size to hand to its socket.
 *
 * An ordinary Buffer is freed only by a later garbage collection, and then malloc keeps the memory, so a few stalled
 * clients would swell the process for good. A resizable ArrayBuffer takes its pages from the system as they are
 * written, and gives them back the moment that it is shrunk.
 */
import { MB } from '../../util/numbers/units.ts';

export const PIECE_BYTES = MB;

export class Spool {
  length = 0;
  private readonly pieces: Buffer[] = [];
  /** The memory of the last piece, while more can be added to that. */
  private open: ArrayBuffer | undefined = undefined;

  /** Takes a copy. */
  append(bytes: Buffer): void {
    const used = this.pieces.at(-1)?.length ?? 0;
    if (this.open !== undefined && used + bytes.length <= PIECE_BYTES) {
      bytes.copy(Buffer.from(this.open, used, bytes.length));
      this.pieces[this.pieces.length - 1] = Buffer.from(this.open, 0, used + bytes.length);
    } else {
      this.open = new ArrayBuffer(PIECE_BYTES, { maxByteLength: PIECE_BYTES });
      this.pieces.push(Buffer.from(this.open, 0, bytes.copy(Buffer.from(this.open))));
    }
    this.length += bytes.length;
  }

  /** Takes the bytes themselves, when they are more than a piece. */
  adopt(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) this.pieces.push(bytes.subarray(at, at + PIECE_BYTES));
    this.open = undefined;
    this.length += bytes.length;
  }

  /** The oldest piece, which the caller must `discard` once nothing reads it any more. */
  shift(): Buffer | undefined {
    const piece = this.pieces.shift();
    if (this.pieces.length === 0) this.open = undefined;
    this.length -= piece?.length ?? 0;
    return piece;
  }
}

export function discard({ buffer }: Buffer): void {
  if (buffer instanceof ArrayBuffer && buffer.resizable) buffer.resize(0);
}
