/**
 * A dataset's replication history: a stream of commands, named by a replication id and measured by a byte offset.
 *
 * Two servers with the same id and the same offset hold the same data. So a replica that comes back says where it
 * stopped, and if the bytes since then are still in the *replication backlog*, they are all that it needs: a *partial
 * resync*.
 *
 * A promoted replica starts to write a history of its own, under a new id. It remembers the old id and the offset at
 * which the two diverged (INFO's `master_replid2` and `second_repl_offset`), so that its former siblings, and the old
 * primary, can resume too.
 *
 * The backlog is also what the replicas are fed from: each has only a cursor, and the bytes are kept once for all.
 */
import Denque from 'denque';
import { copyBytes, Slice, type WideBytes, widen } from '../../util/bytes/slice.ts';
import { Random } from '../../util/random.ts';

const BLOCK_BYTES = 16 * 1024;
const ID_LENGTH = 40;
const NO_ID = '0'.repeat(ID_LENGTH);
export const NO_DATABASE = -1;

/** A point in a history. The offset is the number of bytes before it. */
export interface Position {
  readonly id: string;
  readonly offset: number;
}

/** Not from the server's `Random`: servers that a test seeds alike must not pass for copies of each other. */
export function uniqueId(): string {
  return new Random().hex(ID_LENGTH);
}

export class ReplicationHistory implements Position {
  offset = 0;
  /** Where this history branched off another. */
  fork: Position | undefined = undefined;
  /** The database that the stream has selected. */
  db = NO_DATABASE;
  /** Until there is a replica or a primary, nothing is recorded. */
  isRecording = false;
  /** The offset of the backlog's first byte. All blocks but the last are full. */
  start = 0;
  private readonly blocks = new Denque<WideBytes>();
  private name: string | undefined = undefined;

  /** Drawn on first use, which most servers never come to. */
  get id(): string {
    this.name ??= uniqueId();
    return this.name;
  }

  get forkId(): string {
    return this.fork?.id ?? NO_ID;
  }

  get length(): number {
    return this.offset - this.start;
  }

  get memoryUsage(): number {
    return this.blocks.length * BLOCK_BYTES;
  }

  /** Starts recording from this position, with no past. */
  begin({ id, offset }: Position): void {
    this.blocks.clear();
    this.name = id;
    this.start = this.offset = offset;
    this.fork = undefined;
    this.db = NO_DATABASE;
    this.isRecording = true;
  }

  /** The data is about to change unrecorded, or has diverged, so nobody may resume from it. */
  forget(): void {
    this.begin({ id: uniqueId(), offset: this.offset });
    this.isRecording = false;
  }

  /** Goes on under another id. */
  branch(id: string): void {
    this.fork = { id: this.id, offset: this.offset };
    this.name = id;
  }

  append({ buffer, start, end }: Slice): void {
    for (let from = start; from < end; ) {
      const used = this.length % BLOCK_BYTES;
      if (used === 0) this.blocks.push(widen(Buffer.allocUnsafeSlow(BLOCK_BYTES)));
      const count = Math.min(end - from, BLOCK_BYTES - used);
      copyBytes(buffer, from, from + count, this.blocks.peekBack() as WideBytes, used);
      from += count;
      this.offset += count;
    }
  }

  /** Whether a partial resync can work: the position is in our history, and the backlog has all that follows it. */
  canResume({ id, offset }: Position): boolean {
    return this.isRecording && offset >= this.start && offset <= this.sharedWith(id);
  }

  /** The offset up to which the history of that id is the same as this one, or -1 if they are unrelated. */
  sharedWith(id: string): number {
    return id === this.id ? this.offset : id === this.fork?.id ? this.fork.offset : -1;
  }

  /** The next run of bytes from an offset inside the backlog. */
  read(offset: number): Slice {
    const at = (offset - this.start) % BLOCK_BYTES;
    const block = this.blocks.peekAt(Math.floor((offset - this.start) / BLOCK_BYTES)) as WideBytes;
    return new Slice(block, at, Math.min(BLOCK_BYTES, at + this.offset - offset));
  }

  /** Frees the blocks that lie wholly before the offset. */
  trim(offset: number): void {
    for (; this.start + BLOCK_BYTES <= offset; this.start += BLOCK_BYTES) this.blocks.shift();
  }
}
