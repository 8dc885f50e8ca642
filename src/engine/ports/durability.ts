/**
 * Where persistence meets the features that need it: DEBUG, replication, the command line and the test controls.
 * It encodes and installs whole datasets, says when one is being loaded, and gives access to the RDB file and the AOF.
 */

import { encodeAll, RdbEncoder } from '../../rdb/codec.lazy.ts';
import type { Dataset } from '../../rdb/dataset.ts';
import type { Preamble } from '../../rdb/encoder.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Signal } from '../../util/signal.ts';
import { REDIS_VERSION } from '../../util/version.ts';
import type { Call } from '../call.ts';
import type { Client } from '../client.ts';
import { Flag } from '../command.ts';
import { AuxRegistry } from '../common.lazy.ts';
import type { Engine } from '../engine.ts';
import { FunctionLibraries } from './function-libraries.ts';

const LOADING = new ReplyError('LOADING Redis is loading the dataset in memory');

export interface LoadProgress {
  readonly loadedBytes: number;
  /** Zero if it is not known. */
  readonly totalBytes: number;
}

/** What a load does with the data that is there. `add` is a `merge` that may not replace a function library. */
export type Installation = 'replace' | 'merge' | 'add';

export interface ReloadOptions {
  /** Loads the dump as it is, without saving first. */
  readonly noSave?: boolean;
  /** Keeps the keys that the dump does not have. */
  readonly noFlush?: boolean;
  /** Lets the dump name a key twice. */
  readonly merge?: boolean;
}

/**
 * The persistence feature's side. Its methods work at once, also inside a command, and throw Errors for the server log.
 */
export interface Disk {
  /** Makes `dir` the folder that a save would use, which for a server that was given no files is a temporary one. */
  findFolder(): void;
  /** As SAVE, but it takes the place of a BGSAVE that is running. */
  save(): void;
  /** Saves the dump and loads it again. If loading fails, the data is left as it was. */
  reload(options?: ReloadOptions): void;
  /** Empties the server and replays the AOF. */
  reloadAof(): void;
  /** Writes what the AOF has buffered, and fsyncs it. */
  flushAof(): void;
  /**
   * The data was replaced by means that the AOF did not see. If it is on, it starts again from a new base.
   * Until that is whole, a restart brings back the old data. `now` must come between commands.
   */
  restartAof(when?: 'now' | 'in the background'): void;
  /** The error that writes get while the disk is failing. */
  readonly refusal: string | undefined;
  /** A number that grows with each write that the AOF takes. */
  readonly aofPosition: number;
  /** The `aofPosition` up to which the AOF is fsynced; -1 while it is off, or has no base yet. */
  readonly fsyncedPosition: number;
}

/** The replication feature's side, for WAITAOF and SHUTDOWN. */
export interface ReplicaProgress {
  readonly isReplica: boolean;
  /** Returns a function that counts the replicas which have fsynced all that the client has written by now. */
  fsyncCounter(client: Client): () => number;
  /** Returns a function that counts the replicas which have yet to confirm all that has been written by now. */
  laggingCounter(): () => number;
  /** Asks the replicas to report without delay. */
  requestAcks(): void;
}

export class Durability {
  /** Set when persistence is attached, which is before any feature starts. */
  findDisk!: () => Disk;
  replicas: ReplicaProgress | undefined = undefined;
  /** `disk.fsyncedPosition` has grown. */
  readonly fsynced = new Signal();
  /** Defined while a dataset is being loaded, with the time at which that began. */
  loading: (LoadProgress & { readonly startedAt: number }) | undefined = undefined;
  /** `loading` has changed. */
  readonly progressed = new Signal<LoadProgress | undefined>();
  /** DEBUG SET-SKIP-CHECKSUM-VALIDATION turns this off. */
  verifiesPayloads = true;

  constructor(private readonly engine: Engine) {}

  get disk(): Disk {
    return this.findDisk();
  }

  /** From the first report until the one of `undefined`, clients are told `-LOADING`. */
  reportLoading(progress: LoadProgress | undefined): void {
    const startedAt = this.loading?.startedAt ?? this.engine.clock.now();
    this.loading = progress && { ...progress, startedAt };
    this.engine.guards.set('loading', progress && refuseWhileLoading);
    this.progressed.emit(progress);
  }

  /** An encoder of the dataset as it is now, for a `SnapshotJob` or for `encodeAll`. */
  encoder(emit: (chunk: Buffer) => void, extra: Preamble['properties'] = {}): RdbEncoder {
    const { store, clock } = this.engine;
    const properties = {
      'redis-ver': REDIS_VERSION,
      'redis-bits': 64,
      ctime: Math.floor(clock.now() / 1000),
      'used-mem': store.arena.usedBytes,
      'aof-base': 0,
      ...extra,
    };
    const libraries = this.engine.service(FunctionLibraries).sources();
    const auxRecords = this.engine.service(AuxRegistry).records();
    return new RdbEncoder(store, { properties, libraries, auxRecords }, emit);
  }

  /** The dataset as the chunks of an RDB file, which an `RdbLoader` takes back. */
  encodeNow(): Buffer[] {
    const chunks: Buffer[] = [];
    encodeAll(
      this.engine.store,
      this.encoder((chunk) => chunks.push(chunk)),
    );
    return chunks;
  }

  /**
   * Makes the dataset the server's, with its functions and modules' records. A faulty one throws an Error, and nothing changes.
   * Neither the AOF nor the replicas are told: see `Disk.restartAof`.
   */
  install(dataset: Dataset, how: Installation = 'replace'): void {
    const libraries = this.engine.service(FunctionLibraries);
    const before = libraries.sources();
    const auxRegistry = this.engine.service(AuxRegistry);
    let auxChanges: (() => void)[];
    const loadOnly = (sources: readonly string[]): void => {
      libraries.clear();
      for (const source of sources) libraries.load(source);
    };
    try {
      auxChanges = dataset.auxRecords.map((record) => auxRegistry.decode(record));
      const sources = how === 'replace' ? dataset.libraries : [...before, ...dataset.libraries];
      loadOnly(sources);
      if (how === 'add' && libraries.byName.size < sources.length) throw new Error('a function library is there twice');
    } catch (error) {
      dataset.dispose();
      loadOnly(before);
      throw error instanceof ReplyError ? new Error(`a function library is faulty: ${error.text}`) : error;
    }
    if (how === 'replace') {
      for (const data of auxRegistry.inUse) data.clear();
      dataset.install();
    } else {
      dataset.merge();
    }
    for (const apply of auxChanges) apply();
  }
}

function refuseWhileLoading(call: Call): ReplyError | undefined {
  return call.flags & Flag.loading ? undefined : LOADING;
}
