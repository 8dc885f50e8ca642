/** The dump (`dump.rdb`): SAVE, BGSAVE, and the `save` points that start one by themselves. */
import { dirname } from 'node:path';
import { Durability } from '../engine/durability.ts';
import type { Engine } from '../engine/engine.ts';
import { Snapshots } from '../engine/snapshots.ts';
import { messageOf } from '../util/errors.ts';
import { removeFile, replaceFile } from '../util/files.ts';
import { Signal } from '../util/signal.ts';
import { AppendLog } from './append-log.ts';
import { BackgroundWrite, type FilePlan, writeDataset } from './dataset-file.ts';
import { FileInUse, Locks, type Release } from './locks.ts';

const RETRY_MS = 5000;

export class DumpFile {
  /** The BGSAVE that is running, or waiting for its turn. */
  background: BackgroundWrite | undefined = undefined;
  savedAt: number;
  saves = 0;
  lastBackgroundSeconds = -1;
  /** The BGSAVEs that have failed since a save last succeeded. */
  failures = 0;
  readonly failuresChanged = new Signal();
  /** What `store.dirty` was at the instant of the last save, and of the one under way. */
  private savedChanges = 0;
  private changesBeingSaved = 0;
  private attemptedAt = 0;
  private standingLock: Release | undefined = undefined;
  private backgroundLock: Release | undefined = undefined;

  constructor(private readonly engine: Engine) {
    this.savedAt = engine.startedAt;
  }

  get path(): string {
    return this.engine.config.path(this.engine.settings.dbfilename);
  }

  private get temporaryPath(): string {
    return this.engine.config.path(`temp-${this.engine.settings.dbfilename}`);
  }

  get unsavedChanges(): number {
    return this.engine.store.dirty - this.savedChanges;
  }

  /** A server with `save` points holds the file all the time. One without holds it only while it saves. */
  followSettings(): void {
    const previous = this.standingLock;
    try {
      this.standingLock = this.engine.settings.save.length > 0 ? this.lock() : undefined;
    } catch (error) {
      if (error instanceof FileInUse) throw error;
      this.standingLock = undefined;
      this.engine.log.warning(`Saving to ${this.path} is going to fail: ${messageOf(error)}`);
    }
    previous?.();
  }

  /** What a killed server was saving. Only the holder of the lock can be sure that nobody is writing it. */
  removeLeftovers(): void {
    if (this.standingLock !== undefined) removeFile(this.temporaryPath);
  }

  save(): void {
    this.cancel();
    let release: Release | undefined;
    try {
      release = this.lock();
      this.saves++;
      writeDataset(this.engine, this.plan());
      this.noteSaved();
    } catch (error) {
      throw new Error(`Could not save ${this.path}: ${messageOf(error)}`);
    } finally {
      release?.();
    }
  }

  /** There must be none under way. */
  saveInBackground(): void {
    const background = new BackgroundWrite(this.engine, this.plan(), (error) => {
      this.cancel();
      this.lastBackgroundSeconds = background.seconds;
      if (error === undefined) this.noteSaved();
      else this.noteFailure(error);
    });
    this.attemptedAt = this.engine.clock.now();
    this.saves++;
    try {
      this.backgroundLock = this.lock();
    } catch (error) {
      this.noteFailure(error);
      return;
    }
    this.background = background;
    background.enqueue();
  }

  cancel(): void {
    this.background?.cancel();
    this.backgroundLock?.();
    this.background = this.backgroundLock = undefined;
  }

  /** A failed save is tried again without waiting for a save point, since writes are refused until it works. */
  tick(): void {
    const { clock, settings } = this.engine;
    if (settings.save.length === 0 || this.background !== undefined || this.engine.service(Snapshots).isBusy) return;
    const now = clock.now();
    const isDue =
      this.failures > 0
        ? now - this.attemptedAt > RETRY_MS
        : settings.save.some(
            ({ seconds, changes }) => now - this.savedAt > seconds * 1000 && this.unsavedChanges >= changes,
          );
    if (isDue) this.saveInBackground();
  }

  close(): void {
    this.cancel();
    this.standingLock?.();
    this.standingLock = undefined;
  }

  private lock(): Release {
    return this.engine.service(Locks).acquire(this.path);
  }

  private plan(): FilePlan {
    const { engine, path, temporaryPath } = this;
    return {
      temporaryPath,
      folder: dirname(path),
      begin: (emit) => {
        this.changesBeingSaved = engine.store.dirty;
        return engine.service(Durability).encoder(emit, engine.service(AppendLog).signature);
      },
      commit: () => replaceFile(temporaryPath, path),
    };
  }

  private noteSaved(): void {
    this.engine.log.notice(`DB saved on disk: ${this.path}`);
    this.savedChanges = this.changesBeingSaved;
    this.savedAt = this.engine.clock.now();
    this.failures = 0;
    this.failuresChanged.emit();
  }

  private noteFailure(error: unknown): void {
    this.engine.log.warning(`Could not save ${this.path}: ${messageOf(error)}`);
    this.failures++;
    this.failuresChanged.emit();
  }
}
