/**
 * Appends to the AOF's last incremental file. Commands collect in a buffer, are written once per turn of the event
 * loop, and are fsynced as `appendfsync` says. Three positions, in bytes, tell how far each stage has come:
 *
 *     fsyncedPosition  <=  writtenPosition  <=  position
 */

import type { Engine } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { ANY_DATABASE } from '../../engine/propagation.ts';
import * as fs from '../../platform/fs.ts';
import { IS_WINDOWS } from '../../platform/host.ts';
import { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { stopwatch } from '../../util/clock.ts';
import { attempt, messageOf } from '../../util/errors.ts';
import { Signal } from '../../util/signal.ts';
import { FileWork } from './file-work.ts';
import { writeFully } from './files.lazy.ts';

const SYNC_EVERY_MS = 1000;
/** A buffer larger than this is written without waiting for the end of the turn, and is not kept. */
const LARGE_BUFFER_BYTES = 4 * 1024 * 1024;
/**
 * If a shorter copy is written over the file, appending leaves it short, which is noticed. Writing where it should end would
 * fill the gap with zeros. Windows cannot truncate a file that is open for appending, so there each write looks for the end.
 */
const APPENDS = !IS_WINDOWS;

/** Opens an increment for `AofWriter.use`. */
export function openIncrement(path: string, which: 'new' | 'existing'): number {
  const { O_WRONLY, O_APPEND, O_CREAT } = fs.constants;
  // Deno cannot truncate a file and open it for appending in one call.
  if (which === 'new' && fs.existsSync(path)) fs.truncateSync(path);
  return fs.openSync(path, O_WRONLY | (APPENDS ? O_APPEND : 0) | (which === 'new' ? O_CREAT : 0));
}

export class AofWriter {
  writtenPosition = 0;
  fsyncedPosition = 0;
  /** The write or fsync error, until one succeeds again. */
  failure: { readonly of: 'write' | 'fsync'; readonly error: unknown } | undefined = undefined;
  readonly failureChanged = new Signal();
  /** The fsync that another thread is doing. */
  syncing: Promise<void> | undefined = undefined;
  /** The size that the open file should have. */
  fileBytes = 0;
  private fd: number | undefined = undefined;
  private readonly buffer = new Reply();
  private selected = ANY_DATABASE;
  private stampedSecond = 0;
  private syncedAt = 0;

  constructor(private readonly engine: Engine) {}

  get bufferedBytes(): number {
    return this.buffer.length;
  }

  get position(): number {
    return this.writtenPosition + this.buffer.length;
  }

  /** Goes on at the end of this file. What the one before has not been given is dropped. */
  use(fd: number): void {
    this.close();
    this.fd = fd;
    this.fileBytes = fs.fstatSync(fd).size;
    this.selected = ANY_DATABASE;
    this.stampedSecond = 0;
    this.engine.propagation.toAof.on(this.append);
  }

  close(): void {
    const { fd } = this;
    this.engine.propagation.toAof.off(this.append);
    this.fd = undefined;
    this.fsyncedPosition = this.writtenPosition += this.buffer.take().length;
    this.buffer.release();
    this.setFailure(undefined);
    if (fd !== undefined) this.engine.service(FileWork).close(fd, this.syncing);
  }

  /** Called at the end of each turn of the event loop. */
  flush(maySync: boolean): void {
    const { appendfsync } = this.engine.settings;
    if (!this.write() || this.fsyncedPosition === this.writtenPosition) return;
    if (appendfsync === 'always' && maySync) {
      this.sync();
    } else if ((appendfsync === 'everysec' && maySync) || this.failure !== undefined) {
      if (stopwatch() - this.syncedAt >= SYNC_EVERY_MS) void this.syncInBackground();
    }
  }

  /** Writes and fsyncs all that there is. False if either fails. */
  sync(): boolean {
    if (!this.write()) return false;
    if (this.fd === undefined || this.fsyncedPosition === this.writtenPosition) return true;
    try {
      fs.fdatasyncSync(this.fd);
    } catch (error) {
      this.setFailure({ of: 'fsync', error });
      return false;
    }
    this.noteSynced(this.writtenPosition);
    return true;
  }

  syncInBackground(): Promise<void> {
    const { fd, writtenPosition } = this;
    if (fd === undefined || this.fsyncedPosition === writtenPosition) return Promise.resolve();
    this.syncing ??= new Promise((resolve) => {
      this.syncedAt = stopwatch();
      fs.fdatasync(fd, (error) => {
        this.syncing = undefined;
        if (this.fd === fd && error) this.setFailure({ of: 'fsync', error });
        else if (this.fd === fd) this.noteSynced(writtenPosition);
        resolve();
      });
    });
    return this.syncing;
  }

  private readonly append = (db: number, argv: readonly Slice[]): void => {
    const { buffer } = this;
    if (this.engine.settings['aof-timestamp-enabled']) this.stampTime();
    if (db !== ANY_DATABASE && db !== this.selected) {
      buffer.bulks(['SELECT', db]);
      this.selected = db;
    }
    buffer.bulks(argv);
    if (buffer.length > LARGE_BUFFER_BYTES && this.failure === undefined) this.write();
  };

  private stampTime(): void {
    const second = Math.floor(this.engine.clock.now() / 1000);
    if (second > this.stampedSecond) this.buffer.raw(Slice.from(`#TS:${second}\r\n`));
    this.stampedSecond = second;
  }

  /** After a failure the buffer is kept whole and the file is truncated, so the next try starts from the same place. */
  private write(): boolean {
    const { buffer, fd } = this;
    if (buffer.length === 0 || fd === undefined) return true;
    try {
      writeFully(fd, buffer.buffer.subarray(0, buffer.length), APPENDS ? undefined : this.endOf(fd));
    } catch (error) {
      attempt(() => fs.ftruncateSync(fd, this.fileBytes));
      this.setFailure({ of: 'write', error });
      return false;
    }
    this.fileBytes += buffer.length;
    this.writtenPosition += buffer.length;
    buffer.length = 0;
    if (buffer.buffer.length > LARGE_BUFFER_BYTES) buffer.release();
    if (this.failure?.of === 'write') this.setFailure(undefined);
    return true;
  }

  private endOf(fd: number): number {
    return Math.min(fs.fstatSync(fd).size, this.fileBytes);
  }

  private noteSynced(position: number): void {
    this.fsyncedPosition = Math.max(this.fsyncedPosition, position);
    if (this.failure?.of === 'fsync') this.setFailure(undefined);
    this.engine.service(Durability).fsynced.emit();
  }

  private setFailure(failure: AofWriter['failure']): void {
    if (failure?.of === this.failure?.of) return;
    this.failure = failure;
    if (failure !== undefined) {
      this.engine.log.warning(`Cannot ${failure.of} the AOF, so writes are refused: ${messageOf(failure.error)}`);
    } else if (this.fd !== undefined) {
      this.engine.log.warning('The AOF can be written again, and writes are accepted.');
    }
    this.failureChanged.emit();
  }
}
