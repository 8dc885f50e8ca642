/** Keeps a file's records whole: output is buffered while a large value before it is only partly written. */
import type { Remainder } from '../store/snapshot.ts';
import type { Chunks, SlicedWriter } from './sliced-writer.ts';

export class OrderedOutput {
  /** What waits behind the latest large value, until that has gone out. */
  private held: Buffer[] | undefined = undefined;

  constructor(private readonly emit: (chunk: Buffer) => void) {}

  write(chunk: Buffer): void {
    if (this.held === undefined) this.emit(chunk);
    else this.held.push(chunk);
  }

  /** Gives the value the next place in the output. Remainders must be run to their ends in the order of their making. */
  append(value: SlicedWriter, chunks: Chunks = value.chunks()): Remainder {
    this.held = [];
    const steps = this.release(chunks, this.held);
    return { step: () => steps.next().done === true, beforeEdit: (from, to) => value.beforeEdit(from, to) };
  }

  private *release(chunks: Chunks, behind: Buffer[]): Generator<void> {
    for (const chunk of chunks) yield chunk && this.emit(chunk);
    while (behind.length > 0) yield this.emit(behind.shift() as Buffer);
    if (this.held === behind) this.held = undefined;
  }
}
