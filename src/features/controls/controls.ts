/**
 * The test controls of one server. The library, its worker thread and the RESPLICA command all come here, and nothing
 * here needs a socket or a thread. The controls outlive a restart, which brings a new engine.
 */
import type { AnyOptionName, Settings } from '../../config/config.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { type Data, type GetDataOptions, getData, type SetDataOptions, setData } from './data.ts';
import { Faults } from './faults.ts';
import { Hosting } from './host.ts';
import { Listeners } from './listeners.ts';
import { NamedSnapshots } from './named-snapshots.ts';
import { Observer } from './observer.ts';
import type { ServerClock } from './server-clock.ts';
import { checkSnapshot, type DataSnapshot, emptyData, loadFile, restoreSnapshot, takeSnapshot } from './snapshots.ts';

/** What a reset returns to. It refers to no engine, so it holds after a restart, and on another server. */
export interface Checkpoint {
  readonly data: DataSnapshot;
  readonly settings: Settings;
  /** What takes the place of each feature's `reset`, in the order of `engine.features`. */
  readonly resets: readonly Feature['reset'][];
}

export class Controls {
  readonly faults: Faults;
  readonly listeners: Listeners;
  readonly snapshots = new NamedSnapshots();
  /** Without one, a reset returns to an empty server with its starting settings. */
  lastCheckpoint: Checkpoint | undefined = undefined;
  private readonly observer: Observer;

  constructor(
    private engine: Engine,
    readonly clock: ServerClock,
  ) {
    this.faults = new Faults(engine);
    this.listeners = new Listeners((name, isWanted) => this.observer.watch(name, isWanted));
    this.observer = new Observer(engine, this.faults, this.listeners);
  }

  /** The settings that a reset returns to. */
  get baseSettings(): Settings {
    return this.lastCheckpoint?.settings ?? this.engine.service(Hosting).startingSettings;
  }

  /** Moves to the engine that a restart has made. */
  attach(engine: Engine): void {
    this.engine = engine;
    this.faults.attach(engine);
    this.observer.attach(engine);
  }

  getData(options?: GetDataOptions): Data {
    return getData(this.engine, options);
  }

  setData(data: Data, options?: SetDataOptions): void {
    setData(this.engine, data, options);
  }

  snapshot(): DataSnapshot {
    return takeSnapshot(this.engine);
  }

  restore(snapshot: DataSnapshot): void {
    restoreSnapshot(this.engine, checkSnapshot(snapshot));
  }

  load(path: string | URL, keeps?: Parameters<typeof loadFile>[2]): Promise<void> {
    return loadFile(this.engine, path, keeps);
  }

  /** The clock has a checkpoint of its own, since servers may share it. */
  checkpoint(data = this.snapshot()): void {
    const { engine } = this;
    this.lastCheckpoint = {
      data,
      settings: engine.config.copyOfValues(),
      resets: engine.features.map((feature) => feature.checkpoint?.(engine)),
    };
  }

  /**
   * Empties the server, and returns all else but the clock to the checkpoint. `refill` comes once the clock has gone
   * back too. If a setting needs time to apply, as a port does, this gives a promise.
   */
  clear(): Promise<void> | undefined {
    const { engine } = this;
    emptyData(engine);
    this.faults.clear();
    const pending = this.restoreSettings();
    for (const [i, feature] of engine.features.entries()) (this.lastCheckpoint?.resets[i] ?? feature.reset)?.(engine);
    engine.serverReset.emit();
    for (const [client, wait] of engine.blocking.entries()) if (wait.timeoutMs > 0) engine.blocking.unblock(client);
    engine.output.schedule();
    engine.resetStats();
    return pending;
  }

  /** Brings the checkpoint's data back. */
  refill(): void {
    if (this.lastCheckpoint !== undefined) this.restore(this.lastCheckpoint.data);
  }

  /** The role is the host's to restore, and a temporary folder stays the server's. */
  private restoreSettings(): Promise<void> | undefined {
    const { config } = this.engine;
    const base = this.baseSettings;
    const kept = config.hasBorrowedDir ? ['replicaof', 'dir'] : ['replicaof'];
    const changed = (Object.keys({ ...config.values, ...base }) as AnyOptionName[]).filter(
      (name) => !kept.includes(name) && config.value(name) !== config.value(name, base),
    );
    const changes = changed.map((name) => [name, config.text(name, base)] as const);
    return changes.some(([name, text]) => text !== config.text(name)) ? config.set(changes) : undefined;
  }
}
