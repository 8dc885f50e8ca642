/**
 * The append-only file: every change, as the command that makes it, written before its reply leaves.
 *
 * Left alone the AOF would grow for ever, so it is *rewritten*. At one instant the server moves on to a new increment
 * and starts a snapshot. When the snapshot is on disk it becomes the base, and all older files are dropped. Until then
 * the old base and all the increments still add up to the data, so a crash at any point loses nothing.
 *
 * Switching the AOF on is a rewrite with nothing before it. The AOF is `starting` until that first base is whole.
 */

import { AuxRegistry } from '../../engine/aux-data.ts';
import type { Engine } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { FunctionLibraries } from '../../engine/ports/function-libraries.ts';
import { Snapshots } from '../../engine/snapshots.ts';
import * as fs from '../../platform/fs.ts';
import { toByteString } from '../../util/bytes/slice.ts';
import { stopwatch } from '../../util/clock.ts';
import { attempt, messageOf } from '../../util/errors.ts';
import { Acknowledgements } from './acknowledgements.ts';
import type { AofFolder } from './aof-folder.ts';
import { AofWriter, openIncrement } from './aof-writer.ts';
import type { FilePlan } from './dataset-file.ts';
import { AofClaim, BackgroundWrite, CommandEncoder, freeTemporaryPath, PartType, writeDataset } from './files.lazy.ts';
import { advanced, History, type Lineage } from './history.ts';
import type { Label, Part } from './manifest.ts';

const FIRST_RETRY_MS = 1000;
/** Each failed rewrite leaves one more increment, so retries back off exponentially. */
const LONGEST_RETRY_MS = 3_600_000;

export class Aof {
  state: 'off' | 'starting' | 'on' = 'off';
  readonly writer: AofWriter;
  readonly acknowledgements: Acknowledgements;
  /** The rewrite that is running, or waiting for its turn. */
  rewrite: BackgroundWrite | undefined = undefined;
  rewrites = 0;
  lastRewriteSeconds = -1;
  /** The rewrites that have failed since one last succeeded. */
  failures = 0;
  /** The size of the files after the last rewrite, and the writer's position then. */
  baseBytes = 0;
  private basePosition = 0;
  private retryAt = 0;
  private isRewriteNeeded = false;
  private claimed: AofClaim | undefined = undefined;
  /** The `dbfilename` under which the AOF was claimed. */
  private owner: string | undefined = undefined;
  /** Why the files could not be made again, after they were deleted or replaced. */
  private loss: unknown = undefined;

  constructor(private readonly engine: Engine) {
    this.writer = new AofWriter(engine);
    this.acknowledgements = new Acknowledgements(engine, this.writer);
    // The system may drop the pages that it failed to fsync, so only a new base makes the files trustworthy again.
    this.writer.failureChanged.on(() => {
      this.isRewriteNeeded ||= this.writer.failure?.of === 'fsync';
    });
  }

  get currentBytes(): number {
    return this.baseBytes + this.writer.writtenPosition - this.basePosition;
  }

  private get history(): History {
    return this.engine.service(History);
  }

  /** The error that writes get while the AOF cannot be written or fsynced. */
  get refusal(): string | undefined {
    const error = this.loss ?? this.writer.failure?.error;
    return error === undefined ? undefined : `MISCONF Errors writing to the AOF file: ${toByteString(causeOf(error))}`;
  }

  /** The folder, locked and with its manifest read. */
  claim(): AofFolder {
    const owner = this.owner ?? this.engine.settings.dbfilename;
    this.claimed ??= new AofClaim(this.engine, owner, this.state === 'off' ? 'throw' : 'set aside');
    this.owner = owner;
    return this.claimed.folder;
  }

  /** Goes on with files that have just been loaded. */
  resume(): void {
    const folder = this.claim();
    folder.adoptSingleFile();
    folder.removeLeftovers();
    this.history.branch(() => this.writer.position);
    const last = folder.liveParts.at(-1);
    if (last?.type === PartType.increment) {
      this.writer.use(openIncrement(folder.pathOf(last), 'existing'));
      folder.publish(folder.liveParts, this.label());
    } else {
      this.addIncrement(folder);
    }
    this.measure(folder);
    this.enter('on');
  }

  /** `dbfilename` has changed. A restart under either name must find the AOF. */
  relabel(): void {
    this.restoreFiles();
    if (this.state === 'on') this.claim().publish(this.claim().liveParts, this.label());
  }

  /**
   * If the files have been deleted or replaced, writes them again from memory. Until that works, writes are refused.
   */
  restoreFiles(): void {
    const { claimed, engine, writer, loss } = this;
    if (this.state === 'off') return;
    const isIntact = claimed?.isLocked && (this.state === 'starting' || claimed.folder.isIntact(writer.fileBytes));
    if (isIntact && loss === undefined) return;
    if (loss === undefined) engine.log.warning('The AOF was deleted or replaced. Writing it again from memory.');
    this.loss = undefined;
    try {
      this.closeFiles();
      this.enter('starting');
      claimed?.release();
      this.claimed = undefined;
      this.start('now');
    } catch (error) {
      this.loss = error;
      if (loss === undefined) engine.log.warning(`Cannot write the AOF, so writes are refused: ${messageOf(error)}`);
    }
    writer.failureChanged.emit();
  }

  /** Starts the AOF from the data as it is. The files of an earlier one stay until the new base is whole. */
  start(when: 'now' | 'in the background'): void {
    this.claim();
    this.closeFiles();
    this.enter('starting');
    if (when === 'now') this.rewriteNow();
    else this.rewriteInBackground();
  }

  stop(): void {
    this.closeFiles();
    if (this.state === 'starting') this.claimed?.folder.removeLeftovers();
    this.enter('off');
    this.loss = undefined;
    this.writer.failureChanged.emit();
    this.releaseFolder();
  }

  rewriteNow(): void {
    this.cancelRewrite();
    writeDataset(this.engine, this.plan(this.claim()));
  }

  /** There must be none under way. With the AOF off, this leaves a base and no increment. */
  rewriteInBackground(): void {
    const rewrite = new BackgroundWrite(this.engine, this.plan(this.claim()), (error) =>
      this.endRewrite(rewrite, error),
    );
    this.rewrite = rewrite;
    this.rewrites++;
    // The old increment must be fsynced before the new one is begun. This leaves little of that to wait for.
    if (this.state === 'on') void this.writer.syncInBackground().then(() => rewrite.enqueue());
    else rewrite.enqueue();
  }

  tick(): void {
    if (this.state === 'off' || this.rewrite !== undefined || this.refusal !== undefined) return;
    if (stopwatch() < this.retryAt || this.engine.service(Snapshots).isBusy) return;
    if (this.state === 'starting' || this.isRewriteNeeded || this.hasOutgrownBase()) this.rewriteInBackground();
  }

  private hasOutgrownBase(): boolean {
    const { 'auto-aof-rewrite-percentage': percentage, 'auto-aof-rewrite-min-size': minBytes } = this.engine.settings;
    return (
      percentage > 0 && this.currentBytes > minBytes && this.currentBytes >= this.baseBytes * (1 + percentage / 100)
    );
  }

  private enter(state: Aof['state']): void {
    if ((state === 'off') !== (this.state === 'off')) {
      const how = state === 'off' ? 'off' : 'on';
      this.engine.output.beforeFlush[how](this.flush);
      this.acknowledgements.listen(how);
    }
    this.state = state;
  }

  private readonly flush = (): void => {
    this.writer.flush(!this.isSyncPostponed());
    this.settleReplies();
  };

  private isSyncPostponed(): boolean {
    return this.engine.settings['no-appendfsync-on-rewrite'] && this.engine.service(Snapshots).isBusy;
  }

  private settleReplies(): void {
    const { refusal, writer, acknowledgements } = this;
    if (refusal !== undefined) {
      const promisesFsync = this.engine.settings.appendfsync === 'always';
      acknowledgements.withdraw(promisesFsync ? writer.fsyncedPosition : writer.writtenPosition, refusal);
    }
    acknowledgements.confirm();
  }

  private plan(folder: AofFolder): FilePlan {
    const { engine } = this;
    const isRdb = engine.settings['aof-use-rdb-preamble'];
    const base = folder.nextBase(isRdb ? 'rdb' : 'aof');
    const parts = [base];
    const sources = new Map<Part, string>();
    /** With the AOF off, the files reach only as far as the base. */
    let reach: Lineage | undefined;
    return {
      temporaryPath: folder.temporaryPath('base'),
      begin: (emit) => {
        if (this.state !== 'on') this.claimed?.preserveIfForked();
        if (this.state === 'on') {
          parts.push(this.addIncrement(folder));
        } else if (this.state === 'starting') {
          parts.push(folder.nextIncrement());
          const path = freeTemporaryPath(folder.temporaryPath('incr'));
          sources.set(parts[1], path);
          this.writer.use(openIncrement(path, 'new'));
          this.history.branch(() => this.writer.position);
        } else {
          reach = this.history.hold('next aof');
        }
        if (isRdb) return engine.service(Durability).encoder(emit, { 'aof-base': 1 });
        const libraries = engine.service(FunctionLibraries).sources();
        return new CommandEncoder(libraries, engine.service(AuxRegistry).commands(), emit);
      },
      commit: (finishedPath) => {
        folder.publish(parts, this.label(reach), new Map([[base, finishedPath], ...sources]));
        this.measure(folder);
        this.isRewriteNeeded = false;
        if (this.state === 'starting') this.enter('on');
        engine.service(Durability).fsynced.emit();
      },
    };
  }

  private label(reach = advanced(this.history.lineage, -this.writer.bufferedBytes)): Label {
    const { dbfilename } = this.engine.settings;
    return { owners: [...new Set([this.owner ?? dbfilename, dbfilename])], lineage: this.history.hold('aof', reach) };
  }

  /** Only the last file may end in a torn record, so the one before it must be safe on disk first. */
  private addIncrement(folder: AofFolder): Part {
    if (!this.writer.sync()) throw this.writer.failure?.error;
    if (this.state === 'on' && !folder.isIntact(this.writer.fileBytes)) throw new Error('its files have been replaced');
    const increment = folder.nextIncrement();
    const fd = openIncrement(folder.pathOf(increment), 'new');
    try {
      folder.publish([...folder.liveParts, increment], this.label());
    } catch (error) {
      fs.closeSync(fd);
      throw error;
    }
    this.writer.use(fd);
    return increment;
  }

  private measure(folder: AofFolder): void {
    this.baseBytes = folder.livePaths.reduce((sum, path) => sum + (attempt(() => fs.statSync(path).size) ?? 0), 0);
    this.basePosition = this.writer.writtenPosition;
  }

  private endRewrite(rewrite: BackgroundWrite, error: unknown): void {
    this.rewrite = undefined;
    this.lastRewriteSeconds = rewrite.seconds;
    if (error === undefined) {
      this.failures = this.retryAt = 0;
      this.engine.log.notice('Background AOF rewrite finished successfully');
    } else {
      const delayMs = FIRST_RETRY_MS * (this.state === 'starting' ? 1 : 2 ** this.failures);
      this.retryAt = stopwatch() + Math.min(delayMs, LONGEST_RETRY_MS);
      this.failures++;
      this.engine.log.warning(`Could not rewrite the AOF: ${messageOf(error)}`);
      if (this.state === 'starting') this.closeWriter();
    }
    if (this.state === 'off') this.releaseFolder();
  }

  private closeFiles(): void {
    this.cancelRewrite();
    this.writer.sync();
    this.settleReplies();
    this.closeWriter();
  }

  private closeWriter(): void {
    this.writer.close();
    this.history.branch();
  }

  private cancelRewrite(): void {
    this.rewrite?.cancel();
    this.rewrite = undefined;
  }

  private releaseFolder(): void {
    this.claimed?.release();
    this.claimed = this.owner = undefined;
  }
}

/** Node says `ENOSPC: no space left on device, write`, where Redis says `No space left on device`. */
function causeOf(error: unknown): string {
  const cause = messageOf(error).replace(/^E\w+: (.*), \w+$/, '$1');
  return cause.charAt(0).toUpperCase() + cause.slice(1);
}
