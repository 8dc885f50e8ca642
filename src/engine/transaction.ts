import type { Arena } from '../structures/arena.ts';
import { ownedBytes, ownedSlices, type Slice } from '../util/bytes/slice.ts';
import type { Call } from './call.ts';
import type { Command } from './command.ts';

/** What a queued command takes beyond its words. */
const COMMAND_OVERHEAD = 140;

/** The commands queued since MULTI. */
export class Transaction {
  readonly queue: { readonly command: Command; readonly argv: readonly Slice[] }[] = [];
  /** A command was refused on its way into the queue, so EXEC will run none (Redis's `CLIENT_DIRTY_EXEC`). */
  isDoomed = false;
  /** The flags that some queued command has, and those that all have. */
  someFlags = 0;
  commonFlags = -1;
  /** Counts toward the client's query buffer. */
  bytes = 0;

  constructor(private readonly arena: Arena) {}

  add({ command, argv, flags }: Call): void {
    if (this.isDoomed) return;
    this.queue.push({ command, argv: ownedSlices(argv) });
    this.someFlags |= flags;
    this.commonFlags &= flags;
    const bytes = ownedBytes(argv);
    this.bytes += bytes;
    this.arena.account(bytes + COMMAND_OVERHEAD);
  }

  dispose(): void {
    this.arena.account(-this.bytes - this.queue.length * COMMAND_OVERHEAD);
  }
}
