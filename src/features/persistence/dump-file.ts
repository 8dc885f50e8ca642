/** The dump (`dump.rdb`): SAVE, BGSAVE, and the `save` points that start one by themselves. */

import type { Engine } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { Snapshots } from '../../engine/snapshots.ts';
import * as fs from '../../platform/fs.ts';
import { dirname } from '../../platform/path.ts';
import { messageOf } from '../../util/errors.ts';
import { Signal } from '../../util/signal.ts';
import type { FilePlan } from './dataset-file.ts';
import {
  asidePath,
  BackgroundWrite,
  FileHeld,
  FileInUse,
  isHeldExclusively,
  Locks,
  lineageOfDump,
  removeTemporaryFiles,
  replaceFile,
  sampleOf,
  writeDataset,
} from './files.lazy.ts';
import { contains, formatLineage, History, LINEAGE_PROPERTY, type Lineage } from './history.ts';
import type { Release } from './locks.ts';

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
  private retryAt = 0;
  private standingLock: Release | undefined = undefined;
  private backgroundLock: Release | undefined = undefined;
  /** The file as this server last loaded or saved it. */
  private known: { readonly path: string; readonly sample: string | undefined } | undefined = undefined;

  constructor(private readonly engine: Engine) {
    this.savedAt = engine.startedAt;
  }

  get path(): string {
    return this.engine.config.path(this.engine.settings.dbfilename);
  }

  private get temporaryPath(): string {
    return this.engine.config.path(`temp-${this.engine.settings.dbfilename}`);
  }

  private get hasLostLock(): boolean {
    return this.standingLock !== undefined && !this.engine.service(Locks).stillHolds(this.path);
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
    if (this.standingLock !== undefined) removeTemporaryFiles(this.temporaryPath);
  }

  /** The data in memory follows on from the file's, if there is one, so a save may replace it. */
  inherit(): void {
    const { path } = this;
    if (!fs.existsSync(path)) return;
    this.engine.service(History).inherit('dump', lineageOfDump(path));
    this.known = { path, sample: sampleOf(path) };
  }

  /** The AOF was loaded in place of a file that disagrees with it. A server that does not hold the file leaves it be. */
  skipLoading(): void {
    if (this.standingLock !== undefined) this.setAsideIfForked(this.path);
    else this.engine.log.notice(`${this.path} is not loaded, since there is an AOF. A save will set it aside.`);
  }

  /** If the file or its lock has been deleted or replaced, a server with `save` points makes them again. */
  restoreFiles(): void {
    const { known, path, engine } = this;
    if (this.hasLostLock) {
      const wasSaving = this.background !== undefined;
      this.close();
      this.followSettings();
      if (wasSaving) this.saveInBackground();
    }
    if (engine.settings.save.length === 0 || this.background !== undefined) return;
    if (known?.path !== path || known.sample === sampleOf(path) || isHeldExclusively(path)) return;
    engine.log.warning(`${path} was deleted or replaced. Writing it again from memory.`);
    this.known = undefined;
    this.saveInBackground();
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
      // The files were deleted under it, so the disk has not failed. `restoreFiles` will start this save again.
      if (error !== undefined && this.hasLostLock) return;
      this.cancel();
      this.lastBackgroundSeconds = background.seconds;
      if (error === undefined) this.noteSaved();
      else this.noteFailure(error);
    });
    this.retryAt = this.engine.clock.now() + RETRY_MS;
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
    // A save lost its files, and a change of settings then dealt with the lock before `restoreFiles` could.
    if (this.background?.isOver && !this.hasLostLock) {
      this.cancel();
      this.saveInBackground();
    }
    if (settings.save.length === 0 || this.background !== undefined || this.engine.service(Snapshots).isBusy) return;
    const now = clock.now();
    const isDue =
      this.failures > 0
        ? now > this.retryAt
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
    const history = engine.service(History);
    let lineage: Lineage = [];
    return {
      temporaryPath,
      folder: dirname(path),
      begin: (emit) => {
        this.changesBeingSaved = engine.store.dirty;
        lineage = history.hold('next dump');
        return engine.service(Durability).encoder(emit, { [LINEAGE_PROPERTY]: formatLineage(lineage) });
      },
      commit: (finishedPath) => {
        this.setAsideIfForked(path);
        replaceFile(finishedPath, path);
        history.hold('dump', lineage);
        this.known = { path, sample: sampleOf(path) };
      },
    };
  }

  private setAsideIfForked(path: string): void {
    if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return;
    if (contains(this.engine.service(History).lineage, lineageOfDump(path))) return;
    const aside = asidePath(path);
    fs.renameSync(path, aside);
    this.engine.log.warning(`${path} is not this server's data. It is set aside as ${aside}.`);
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
    // That save has done the waiting. The next one ends as soon as the file is released.
    if (error instanceof FileHeld) this.retryAt = 0;
    this.failures++;
    this.failuresChanged.emit();
  }
}
