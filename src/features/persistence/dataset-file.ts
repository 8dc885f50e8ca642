/**
 * Writes the whole dataset to a file, at once or in the background. A dump and the base of an AOF are both made so.
 * The bytes go to a temporary file, which takes its real name only when it is whole and fsynced. Until then, and after
 * any failure, the file that it is to replace stays as it was.
 */

import type { Engine } from '../../engine/engine.ts';
import { type SnapshotJob, Snapshots } from '../../engine/snapshots.ts';
import * as fs from '../../platform/fs.ts';
import { type Encoder, encodeAll } from '../../rdb/encoder.ts';
import { stopwatch } from '../../util/clock.ts';
import { freeTemporaryPath, removeFile, syncFolder, syncFolderInBackground, writeFully } from '../../util/files.ts';
import { whenReleased, whenReleasedInBackground } from '../../util/held-files.ts';
import { FileWork } from './file-work.ts';

/** With this much waiting for the disk, backpressure pauses the snapshot's scan. */
const HIGH_WATER_MARK_BYTES = 4 * 1024 * 1024;
/** Copy-on-write still emits keys under backpressure. Past this, writes are synchronous, which bounds the memory. */
const MAX_PENDING_BYTES = 32 * 1024 * 1024;

/** What is particular to one kind of file. Its methods may throw. */
export interface FilePlan {
  readonly temporaryPath: string;
  /** Called at the instant whose data the file will hold. */
  begin(emit: (chunk: Buffer) => void): Encoder;
  /** Puts the finished file in its place. It is called again if Windows refuses because a file is open elsewhere. */
  commit(finishedPath: string): void;
  /** The folder that `commit` changed, if it leaves the fsync to its caller. */
  readonly folder?: string;
}

class TemporaryFile {
  pendingBytes = 0;
  readonly path: string;
  private readonly fd: number;
  private size = 0;
  private error: unknown = undefined;
  private readonly pending = new Set<Promise<void>>();
  private isClosed = false;

  constructor(
    private readonly engine: Engine,
    path: string,
  ) {
    this.path = freeTemporaryPath(path);
    this.fd = fs.openSync(this.path, 'wx');
  }

  /** A failure is kept for `seal` to throw. */
  write(chunk: Buffer, inBackground: boolean): void {
    if (this.error !== undefined || this.isClosed) return;
    const position = this.size;
    this.size += chunk.length;
    if (inBackground && this.pendingBytes < MAX_PENDING_BYTES) {
      this.track(this.writeInBackground(chunk, position));
      return;
    }
    try {
      writeFully(this.fd, chunk, position);
    } catch (error) {
      this.error = error;
    }
  }

  seal(): void {
    fs.fsyncSync(this.fd);
    this.requireWhole();
  }

  async sealInBackground(): Promise<void> {
    await Promise.all(this.pending);
    if (!this.isClosed) this.track(fs.fsyncInBackground(this.fd));
    await Promise.all(this.pending);
    this.requireWhole();
  }

  /** Removes the file, unless it has been renamed. */
  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    const wasThere = fs.existsSync(this.path);
    removeFile(this.path);
    // A large file that was removed is freed as it closes, which takes a while.
    const isQuick = this.pending.size === 0 && !wasThere;
    this.engine.service(FileWork).close(this.fd, isQuick ? undefined : Promise.all(this.pending));
  }

  /** A sync tool may have put a copy of the unfinished file in its place. */
  private requireWhole(): void {
    if (this.error !== undefined) throw this.error;
    if (fs.statSync(this.path).size !== this.size) throw new Error(`${this.path} was replaced while it was written`);
  }

  private track(work: Promise<void>): void {
    const tracked = work
      .catch((error) => {
        this.error ??= error;
      })
      .then(() => void this.pending.delete(tracked));
    this.pending.add(tracked);
  }

  private async writeInBackground(chunk: Buffer, position: number): Promise<void> {
    this.pendingBytes += chunk.length;
    try {
      for (let done = 0; done < chunk.length; ) {
        done += await fs.writeInBackground(this.fd, chunk, done, position + done);
      }
    } finally {
      this.pendingBytes -= chunk.length;
    }
  }
}

export function writeDataset(engine: Engine, plan: FilePlan): void {
  const file = new TemporaryFile(engine, plan.temporaryPath);
  try {
    const encoder = plan.begin((chunk) => file.write(chunk, false));
    encodeAll(engine.store, encoder);
    file.seal();
    whenReleased(() => plan.commit(file.path));
  } finally {
    file.close();
  }
  if (plan.folder !== undefined) syncFolder(plan.folder);
}

export class BackgroundWrite implements SnapshotJob {
  hasBegun = false;
  isOver = false;
  private readonly startedAt = stopwatch();
  private file: TemporaryFile | undefined = undefined;

  constructor(
    private readonly engine: Engine,
    private readonly plan: FilePlan,
    /** Called once, with the error if there was one, unless the write is cancelled first. */
    private readonly onEnd: (error: unknown) => void,
  ) {}

  get seconds(): number {
    return Math.floor((stopwatch() - this.startedAt) / 1000);
  }

  get hasBackpressure(): boolean {
    return (this.file?.pendingBytes ?? 0) > HIGH_WATER_MARK_BYTES;
  }

  enqueue(): void {
    if (!this.isOver) this.engine.service(Snapshots).enqueue(this);
  }

  cancel(): void {
    this.isOver = true;
    this.engine.service(Snapshots).cancel(this);
    this.file?.close();
  }

  begin(): Encoder | undefined {
    this.hasBegun = true;
    try {
      const file = new TemporaryFile(this.engine, this.plan.temporaryPath);
      this.file = file;
      return this.plan.begin((chunk) => file.write(chunk, true));
    } catch (error) {
      this.conclude(error);
      return undefined;
    }
  }

  end(): void {
    const concluded = this.commit().then(
      () => this.conclude(undefined),
      (error) => this.conclude(error),
    );
    this.engine.service(FileWork).track(concluded);
  }

  fail(error: unknown): void {
    this.conclude(error);
  }

  private async commit(): Promise<void> {
    const { file, plan } = this;
    if (file === undefined) return;
    await file.sealInBackground();
    await whenReleasedInBackground(() => {
      if (!this.isOver) plan.commit(file.path);
    });
    if (plan.folder !== undefined && !this.isOver) await syncFolderInBackground(plan.folder);
  }

  private conclude(error: unknown): void {
    if (this.isOver) return;
    this.cancel();
    this.onEnd(error);
  }
}
