import { ownedSlices, type Slice } from '../util/slice.ts';
import type { Call } from './call.ts';
import type { Command } from './command.ts';

/** What a queued word takes beyond its bytes. */
const WORD_OVERHEAD = 160;

/** The commands queued since MULTI. */
export class Transaction {
  readonly queue: { readonly command: Command; readonly argv: readonly Slice[] }[] = [];
  /** A command was refused on its way into the queue, so EXEC will run none. */
  isDoomed = false;
  /** The flags that some queued command has, and those that all have. */
  someFlags = 0;
  commonFlags = -1;
  /** Counts toward the client's query buffer. */
  bytes = 0;

  add({ command, argv, flags }: Call): void {
    if (this.isDoomed) return;
    this.queue.push({ command, argv: ownedSlices(argv) });
    this.someFlags |= flags;
    this.commonFlags &= flags;
    for (const word of argv) this.bytes += word.length + WORD_OVERHEAD;
  }
}
