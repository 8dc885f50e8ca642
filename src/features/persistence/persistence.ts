/** Ties the dump and the AOF to the life of the server: its start, its settings, its guards and its end. */

import type { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine, ShutdownOptions } from '../../engine/engine.ts';
import { type Disk, Durability, type ReloadOptions } from '../../engine/ports/durability.ts';
import * as fs from '../../platform/fs.ts';
import { stopwatch } from '../../util/clock.ts';
import { attempt, messageOf } from '../../util/errors.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Aof } from './aof.ts';
import { DumpFile } from './dump-file.ts';
import { FileWork } from './file-work.ts';
import { Load, loadAtStart, RdbLoader } from './files.lazy.ts';
import { History } from './history.ts';
import type { Steps } from './load.ts';
import { usesDisk } from './on-demand.ts';
import { TemporaryFolder } from './temporary-folder.ts';

const CHECK_FILES_EVERY_MS = 500;

const SAVES_ARE_FAILING =
  "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk. Commands that may " +
  'modify the data set are disabled, because this instance is configured to report errors during writes if RDB ' +
  'snapshotting fails (stop-writes-on-bgsave-error option). Please check the Redis logs for details about the RDB error.';

export class Persistence implements Disk {
  /** The latest load, for INFO. */
  lastLoad: Load | undefined = undefined;
  private readonly durability: Durability;
  /** False for a server whose files, if a command asks for any, go to a temporary folder. */
  private readonly hasOwnFolder: boolean;
  /** Until the files have been loaded, the data is not fit to replace them. */
  private hasStarted: boolean;
  /** Most embedded servers never do, and are spared the dump and the AOF altogether. */
  private hasUsedDisk = false;
  private filesCheckedAt = 0;

  constructor(private readonly engine: Engine) {
    this.durability = engine.service(Durability);
    this.hasOwnFolder = usesDisk(engine.config) && !engine.config.hasBorrowedDir;
    this.hasStarted = !this.usesDisk;
  }

  get dump(): DumpFile {
    return this.engine.service(DumpFile);
  }

  get aof(): Aof {
    return this.engine.service(Aof);
  }

  get usesDisk(): boolean {
    return this.hasOwnFolder || usesDisk(this.engine.config);
  }

  get refusal(): string | undefined {
    const { settings } = this.engine;
    const savesMatter = settings['stop-writes-on-bgsave-error'] && settings.save.length > 0;
    return savesMatter && this.dump.failures > 0 ? SAVES_ARE_FAILING : this.aof.refusal;
  }

  get aofPosition(): number {
    return this.aof.writer.position;
  }

  get fsyncedPosition(): number {
    return this.aof.state === 'on' ? this.aof.writer.fsyncedPosition : -1;
  }

  attach(): void {
    const { engine, durability } = this;
    durability.fsynced.on(() => engine.blocking.review());
    if (this.usesDisk) durability.reportLoading({ loadedBytes: 0, totalBytes: 0 });
    engine.config.onChange(['dir', 'save', 'appendonly'], () => {
      if (engine.settings.appendonly || engine.settings.save.length > 0) this.findFolder();
    });
    engine.serverReset.on(() => this.dropTemporaryFiles());
    engine.config.follow(['dir', 'dbfilename', 'save', 'appendonly'], () => this.watchFiles());
    engine.config.onChange(['dir', 'dbfilename', 'save'], () => this.dump.followSettings());
    engine.config.onChange(['dir', 'appendonly'], () => this.switchAof());
    engine.config.onChange(['dbfilename'], () => this.aof.relabel());
    engine.config.onChange(['appendonly'], () => engine.blocking.review());
    engine.config.onChange(['save', 'stop-writes-on-bgsave-error'], this.updateGuard);
  }

  /** Comes before any use of the files. */
  findFolder(): void {
    if (!this.hasOwnFolder) this.engine.service(TemporaryFolder).use();
    this.watchFiles();
  }

  /** Otherwise a restart in the next test would bring back what this one saved. */
  private dropTemporaryFiles(): void {
    if (this.hasOwnFolder || !this.hasUsedDisk) return;
    this.aof.stop();
    this.dump.cancel();
    this.engine.service(TemporaryFolder).empty();
    // A checkpoint may have the AOF on.
    this.switchAof();
  }

  private watchFiles(): void {
    if (this.hasUsedDisk || !this.usesDisk) return;
    this.hasUsedDisk = true;
    const { engine, dump, aof } = this;
    dump.failuresChanged.on(this.updateGuard);
    aof.writer.failureChanged.on(this.updateGuard);
    engine.store.flushed.on(() => this.followFlush());
    engine.statsReset.on(() => {
      dump.saves = aof.rewrites = 0;
    });
    engine.tick.on(() => {
      if (!this.hasStarted) return;
      if (stopwatch() - this.filesCheckedAt >= CHECK_FILES_EVERY_MS) this.restoreFiles();
      dump.tick();
      aof.tick();
    });
  }

  /**
   * `git clean`, `git stash` and sync tools delete and replace files under a server, which would go on writing to an
   * unlinked file.
   */
  private restoreFiles(): void {
    const { config, settings, log } = this.engine;
    this.filesCheckedAt = stopwatch();
    if (!settings.appendonly && settings.save.length === 0) return;
    if (!fs.existsSync(config.path())) attempt(() => fs.mkdirSync(config.path(), { recursive: true }));
    this.aof.restoreFiles();
    try {
      this.dump.restoreFiles();
    } catch (error) {
      log.warning(messageOf(error));
    }
  }

  async start(): Promise<void> {
    if (this.usesDisk) {
      this.lastLoad = new Load(this.engine);
      await loadAtStart(this.engine, this.lastLoad);
      if (this.engine.isStopped) return;
      this.durability.reportLoading(undefined);
    }
    this.hasStarted = true;
    if (this.hasUsedDisk) this.switchAof();
  }

  async stop(): Promise<void> {
    if (!this.hasUsedDisk) return;
    this.aof.stop();
    this.dump.close();
    await this.engine.service(FileWork).finished();
    this.engine.service(TemporaryFolder).remove();
  }

  save(): void {
    this.requireDisk();
    this.dump.save();
  }

  reload({ noSave = false, noFlush = false, merge = false }: ReloadOptions = {}): void {
    const { engine, durability } = this;
    const { store } = engine;
    const { dirty } = store;
    const how = !noFlush ? 'replace' : merge ? 'merge' : 'add';
    // The AOF and the replicas must be sent a DEL for each expired key, so with either those keys expire as usual.
    const dropsExpired = store.expiry === 'remove' && !engine.propagation.isActive;
    const options = { expiredBefore: dropsExpired ? store.now : undefined, allowsDuplicates: merge };
    if (this.usesDisk || noSave) {
      this.requireDisk();
      if (!noSave) this.dump.save();
      this.loadNow((load) => load.dump(this.dump.path, how, options));
      this.dump.inherit();
    } else {
      // With no disk to save to, the dump makes its round trip in memory.
      const loader = new RdbLoader(store, options);
      for (const chunk of durability.encodeNow()) loader.feed(chunk);
      durability.install(loader.end(), how);
    }
    store.dirty = dirty;
    if (!noSave) return;
    this.restartAof();
    engine.dataReplaced.emit();
  }

  reloadAof(): void {
    const { aof } = this;
    this.requireDisk();
    if (aof.state === 'starting') aof.rewriteNow();
    this.flushAof();
    try {
      const paths = aof.claim().livePaths;
      this.loadNow((load) => load.aof(paths));
    } finally {
      if (aof.state === 'off') aof.stop();
      this.engine.dataReplaced.emit();
    }
  }

  flushAof(): void {
    if (!this.aof.writer.sync()) throw new Error(this.aof.refusal);
  }

  restartAof(when: 'now' | 'in the background' = 'in the background'): void {
    if (this.aof.state !== 'off') this.aof.start(when);
    else if (this.hasUsedDisk) this.engine.service(History).branch();
  }

  private requireDisk(): void {
    this.findFolder();
    if (!this.hasStarted) throw new Error('the data is still being loaded');
  }

  private loadNow(begin: (load: Load) => Steps): void {
    this.lastLoad = new Load(this.engine);
    const steps = begin(this.lastLoad);
    while (!steps.next().done);
  }

  /** When `dir` changes, the AOF moves with it. */
  private switchAof(): void {
    const { aof, engine } = this;
    const { appendonly, appenddirname } = engine.settings;
    if (!this.hasStarted) return;
    const current = aof.state === 'off' ? undefined : aof.claim().path;
    const wanted = appendonly ? engine.config.path(appenddirname) : undefined;
    if (current === wanted) return;
    aof.stop();
    if (appendonly) aof.start('in the background');
  }

  /** FLUSHALL saves at once, or the keys would be back after a crash. */
  private followFlush(): void {
    const { engine } = this;
    const { current } = engine.dispatcher;
    if (current?.command.name !== 'flushall' || current.client.origin === 'aof') return;
    this.dump.cancel();
    try {
      if (engine.settings.save.length > 0) this.save();
    } catch (error) {
      engine.log.warning(messageOf(error));
    }
  }

  prepareToShutDown({ save = this.engine.settings.save.length > 0, force = false }: ShutdownOptions): void {
    if (!this.hasStarted || !(this.hasUsedDisk || save)) return;
    try {
      if (!this.engine.dispatcher.isHalfWritten) this.restoreFiles();
      const needsBase = this.aof.state === 'starting';
      this.aof.writer.sync();
      if ((needsBase || save) && this.engine.dispatcher.isHalfWritten)
        throw new Error('Could not save in the middle of a script');
      if (needsBase) this.aof.rewriteNow();
      if (save) this.save();
    } catch (error) {
      if (!force) throw error;
      this.engine.log.warning(messageOf(error));
    }
  }

  private readonly updateGuard = (): void => {
    const { refusal } = this;
    const error = refusal === undefined ? undefined : new ReplyError(refusal);
    this.engine.guards.set('disk', error && ((call) => (needsDisk(call) ? error : undefined)));
  };
}

/** PING is refused too, so that health checks notice. Whether to go on following a primary is up to the link. */
function needsDisk({ flags, command, client, parent }: Call): boolean {
  return (
    client.origin !== 'primary' && ((flags & Flag.write) !== 0 || (command.name === 'ping' && parent === undefined))
  );
}
