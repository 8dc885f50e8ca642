/** The wiring: which features make up a server, how it starts and stops, and its periodic tick. */

import { bitmaps } from './commands/bitmaps/index.ts';
import { geo } from './commands/geo/index.ts';
import { hashes } from './commands/hashes/index.ts';
import { hyperloglog } from './commands/hyperloglog/index.ts';
import { keys } from './commands/keys/index.ts';
import { lists } from './commands/lists/index.ts';
import { sets } from './commands/sets/index.ts';
import { sortedSets } from './commands/sorted-sets/index.ts';
import { streams } from './commands/streams/index.ts';
import { strings } from './commands/strings/index.ts';
import type { Config } from './config/config.ts';
import type { Line } from './config/lines.ts';
import { ConfigError } from './config/options.lazy.ts';
import { CommandTable } from './engine/command-table.ts';
import { Housekeeping } from './engine/common.lazy.ts';
import { Engine } from './engine/engine.ts';
import type { Feature } from './engine/feature.ts';
import { asFeature, type Module } from './engine/module.ts';
import { acl } from './features/acl/index.ts';
import { administration } from './features/administration/index.ts';
import { cluster } from './features/cluster/index.ts';
import { connection } from './features/connection/index.ts';
import { controls } from './features/controls/index.ts';
import { diagnostics } from './features/diagnostics/index.ts';
import { emulate } from './features/emulation/emulation.lazy.ts';
import type { Emulation } from './features/emulation/index.ts';
import { hotkeys } from './features/hotkeys/index.ts';
import { http } from './features/http/index.ts';
import { memory } from './features/memory/index.ts';
import { migration } from './features/migration/index.ts';
import { network } from './features/net/index.ts';
import { persistence } from './features/persistence/index.ts';
import { pubsub } from './features/pubsub/index.ts';
import { replication } from './features/replication/index.ts';
import { scripting } from './features/scripting/index.ts';
import { asSentinel } from './features/sentinel/sentinel.lazy.ts';
import { tracking } from './features/tracking/index.ts';
import { transactions } from './features/transactions/index.ts';
import { arrays } from './modules/arrays/index.ts';
import { bloom } from './modules/bloom/index.ts';
import { json } from './modules/json/index.ts';
import { search } from './modules/search/index.ts';
import { timeSeries } from './modules/time-series/index.ts';
import { vectorSets } from './modules/vector-sets/index.ts';
import { Slice } from './util/bytes/slice.ts';
import { Clock, clearTimeout, setImmediate, setTimeout, type Timer } from './util/clock.ts';
import { Random } from './util/random.ts';

const MODULES: readonly Module[] = [timeSeries, vectorSets, json, bloom, search, arrays];

/** In starting order. The port opens before the data loads, so that early clients are told `-LOADING`. */
const FEATURES: readonly Feature[] = [
  ...[strings, bitmaps, hyperloglog, hashes, lists, sets, sortedSets, geo, streams, keys],
  ...[connection, transactions, pubsub, tracking, acl, diagnostics, administration, migration, memory, scripting],
  ...[hotkeys, cluster, network, http, persistence, replication, controls],
];

/** Never changed, so every server with the default commands can use the one table. */
const DEFAULT_COMMANDS = commandsOf(withModules(FEATURES, MODULES), []);

/** Modules start first, so that they are ready when the data loads. */
function withModules(features: readonly Feature[], modules: readonly Module[]): readonly Feature[] {
  return [...modules.map(asFeature), ...features];
}

function featuresOf({ values }: Config, isSentinel: boolean): readonly Feature[] {
  if (isSentinel)
    return asSentinel([connection, pubsub, tracking, acl, diagnostics, administration, network, controls]);
  return values.scripting ? FEATURES : FEATURES.filter((feature) => feature !== scripting);
}

function commandsOf(features: readonly Feature[], renames: readonly Line[], emulation?: Emulation): CommandTable {
  const families = features.flatMap((feature) => feature.families ?? []);
  const table = emulation?.tableOf(families) ?? new CommandTable(families);
  for (const { words, where } of renames) {
    const fault = table.rename(Slice.from(words[1]), Slice.from(words[2]));
    if (fault !== undefined) throw new ConfigError(where, fault);
  }
  return table;
}

export interface ServerParts {
  readonly clock?: Clock;
  readonly random?: Random;
  /** A sentinel holds no data. Its coordinator tells it what to watch. */
  readonly isSentinel?: boolean;
  /** In place of the built-in modules. */
  readonly modules?: readonly Module[];
}

export class Server {
  readonly engine: Engine;
  /** Resolves once the server has stopped, whoever stopped it. */
  readonly stopped: Promise<void>;
  private timer: Timer | undefined = undefined;
  private holdsProcess = true;
  private beginStopping: () => void = () => undefined;

  constructor(config: Config, parts: ServerParts = {}) {
    const {
      clock = new Clock(),
      random = new Random(),
      isSentinel = false,
      modules: builtIn = isSentinel ? [] : MODULES,
    } = parts;
    const name = config.values.emulate;
    const emulation = name === '8.8' || name === 'upstash' ? undefined : emulate(name, config, builtIn, isSentinel);
    const modules = emulation?.modules ?? builtIn;
    config.adopt(modules);
    const features = featuresOf(config, isSentinel);
    const all = withModules(emulation ? [...features, emulation.feature] : features, modules);
    const isPlain = features === FEATURES && modules === MODULES && config.renames.length === 0;
    const commands = isPlain ? DEFAULT_COMMANDS : commandsOf(all, config.renames, emulation);
    this.engine = new Engine(config, commands, clock, random, all, modules);
    this.stopped = new Promise<void>((resolve) => {
      this.beginStopping = resolve;
    }).then(() => this.stopFeatures());
    this.engine.shutDown.on(() => setImmediate(this.beginStopping));
  }

  async start(): Promise<void> {
    const { engine } = this;
    try {
      for (const feature of engine.features) feature.attach?.(engine);
      for (const feature of engine.features) if (feature.start && !engine.isStopped) await feature.start(engine);
    } catch (error) {
      await this.stop();
      throw error;
    }
    engine.config.follow(['hz'], () => this.scheduleTick());
  }

  /** Stops without saving. `engine.shutdown` saves first. */
  stop(): Promise<void> {
    this.beginStopping();
    return this.stopped;
  }

  /** From now on, the tick does not keep the process alive. */
  unref(): void {
    this.holdsProcess = false;
    this.timer?.unref();
  }

  private scheduleTick(): void {
    clearTimeout(this.timer);
    if (this.engine.isStopped) return;
    this.timer = setTimeout(() => this.tick(), 1000 / this.engine.settings.hz);
    if (!this.holdsProcess) this.timer.unref();
  }

  private tick(): void {
    const { engine } = this;
    this.scheduleTick();
    if (engine.dispatcher.isMidCommand || engine.isTickPaused) return;
    engine.store.usage.setTime(engine.clock.now());
    if (engine.store.wasUsed) engine.service(Housekeeping).start();
    engine.tick.emit();
    if (engine.propagation.isActive) engine.output.schedule();
  }

  private async stopFeatures(): Promise<void> {
    const { engine } = this;
    clearTimeout(this.timer);
    engine.output.flush();
    engine.isStopped = true;
    for (const client of engine.clients.values()) engine.closeClient(client);
    for (const feature of engine.features.toReversed()) if (feature.stop !== undefined) await feature.stop(engine);
  }
}
