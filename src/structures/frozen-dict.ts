/**
 * A dict's entries as they were at one instant, handed out a few at a time while the dict goes on changing.
 *
 * This is the snapshot's copy-on-write (store/snapshot.ts) one level down. Freezing unmarks every entry. A scan hands
 * out the unmarked ones and marks them, an entry that is about to change is handed out first, and new entries are born
 * marked. So each goes out exactly once, although a scan may meet it twice when the table is rehashed.
 */
import type { Handle } from './arena.ts';
import type { Dict } from './dict.ts';

/** An incremental job: a generator that yields after each short step. */
export type Steps = Generator<void, void>;

const HOMES_PER_STEP = 32;

export class FrozenDict {
  private left: number;
  private cursor = 0;
  private failure: { readonly error: unknown } | undefined = undefined;

  constructor(
    private readonly dict: Dict,
    private readonly visit: (entry: Handle) => void,
    private readonly onEnd: () => void,
  ) {
    this.left = dict.size;
  }

  /** Hands the entry out now, unless it has been already. An error is thrown later by `steps`, not at the writer. */
  readonly preserve = (entry: Handle): void => {
    if (!this.dict.claim(entry)) return;
    try {
      this.visit(entry);
    } catch (error) {
      this.failure ??= { error };
    }
    if (--this.left === 0) this.onEnd();
  };

  /** Hands out the rest. */
  *steps(): Steps {
    while (this.left > 0) {
      this.scan(HOMES_PER_STEP);
      yield;
    }
    if (this.failure !== undefined) throw this.failure.error;
  }

  /** Hands out the rest at once. */
  finish(): void {
    this.scan(Infinity);
  }

  private scan(homes: number): void {
    for (let i = 0; i < homes && this.left > 0; i++) this.cursor = this.dict.scan(this.cursor, this.preserve);
  }
}
