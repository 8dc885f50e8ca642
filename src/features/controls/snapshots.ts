/** Saving and replacing all of a server's data. A snapshot is an RDB file in memory, so any server can restore it. */

import type { Engine } from '../../engine/engine.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { createReadStream } from '../../platform/fs.ts';
import { Dataset } from '../../rdb/dataset.ts';
import { RdbError } from '../../rdb/format.ts';
import { RdbLoader } from '../../rdb/loader.ts';
import type { Keyspace } from '../../store/keyspace.ts';
import { type Hash, MAX_FIELD_DEADLINE, NEVER } from '../../store/values/hash.ts';
import type { Stream } from '../../store/values/stream.ts';
import type { Handle } from '../../structures/arena.ts';
import { type DeadlineHeap, EARLIEST } from '../../structures/deadline-heap.ts';
import { asSlice } from '../../structures/listpack-format.ts';
import { type ConsumerGroup, NEVER as NEVER_ACTIVE } from '../../structures/stream-group.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { addInt64, INT64_MAX, type Int64 } from '../../util/numbers/int64.ts';

/** Every database and function library as it was, with the time that each key had left and each consumer had idled. */
export class DataSnapshot {
  /** @internal */
  readonly chunks: readonly Buffer[];
  readonly takenAt: number;

  /** @internal */
  constructor(chunks: readonly Buffer[], takenAt: number) {
    this.chunks = chunks;
    this.takenAt = takenAt;
  }
}

export function checkSnapshot(snapshot: DataSnapshot): DataSnapshot {
  if (!(snapshot instanceof DataSnapshot)) throw new TypeError('restore takes what snapshot() returned');
  return snapshot;
}

export function takeSnapshot(engine: Engine): DataSnapshot {
  requireIdle(engine);
  const takenAt = engine.clock.now();
  return new DataSnapshot(engine.service(Durability).encodeNow(), takenAt);
}

export function restoreSnapshot(engine: Engine, snapshot: DataSnapshot): void {
  const { chunks, takenAt } = snapshot;
  requireIdle(engine);
  const loader = new RdbLoader(engine.store, { expiredBefore: takenAt });
  for (const chunk of chunks) loader.feed(chunk);
  const dataset = loader.end();
  for (const { id } of engine.store.databases) postpone(dataset.table(id), engine.clock.now() - takenAt);
  replaceData(engine, dataset);
}

/** A damaged file rejects, and leaves the data as it was. A cluster's node `keeps` only the keys of its slots. */
export async function loadFile(engine: Engine, path: string | URL, keeps?: (key: Slice) => boolean): Promise<void> {
  requireIdle(engine);
  const loader = new RdbLoader(engine.store, { expiredBefore: engine.clock.now() });
  try {
    for await (const chunk of createReadStream(path)) loader.feed(chunk);
    requireIdle(engine);
    loader.end();
  } catch (error) {
    loader.dispose();
    throw error instanceof RdbError ? new Error(`${path}, at byte ${error.offset}: ${error.message}`) : error;
  }
  if (keeps !== undefined) keepOnly(loader.dataset.table(0), keeps);
  replaceData(engine, loader.dataset);
}

export function emptyData(engine: Engine): void {
  requireIdle(engine);
  replaceData(engine, new Dataset(engine.store));
}

/** No command makes the change, so the AOF and the replicas start afresh. */
export function changeData(engine: Engine, change: () => void): void {
  engine.dispatcher.asUnit(() => {
    change();
    engine.store.dirty++;
    engine.dataReplaced.emit();
    engine.service(Durability).disk.restartAof('now');
  });
}

export function requireIdle(engine: Engine): void {
  if (engine.mode === 'sentinel') throw new Error('A sentinel holds no data');
  if (engine.isStopped) throw new Error('The server is closed');
  if (engine.service(Durability).loading !== undefined) throw new Error('The server is still loading its data');
  if (engine.dispatcher.isMidCommand) throw new Error('A script is still running. SCRIPT KILL ends it.');
}

function replaceData(engine: Engine, dataset: Dataset): void {
  changeData(engine, () => engine.service(Durability).install(dataset));
}

function keepOnly(table: Keyspace, keeps: (key: Slice) => boolean): void {
  const unwanted: Slice[] = [];
  table.dict.forEach((entry) => {
    const key = table.dict.key(entry);
    if (!keeps(key)) unwanted.push(key.copy());
  });
  for (const key of unwanted) table.remove(table.dict.find(key), key);
}

function postpone(table: Keyspace, milliseconds: number): void {
  for (const entry of entriesOf(table.deadlines)) {
    table.setDeadline(entry, addInt64(table.deadline(entry) as Int64, milliseconds) ?? INT64_MAX);
  }
  for (const entry of entriesOf(table.fieldDeadlines)) {
    const hash = table.object(entry) as Hash;
    const fields: [Slice, number][] = [];
    hash.forEach((field, _value, deadline) => {
      if (deadline !== NEVER) fields.push([asSlice(field).copy(), deadline]);
    });
    for (const [field, deadline] of fields)
      hash.setDeadline(field, Math.min(deadline + milliseconds, MAX_FIELD_DEADLINE));
    table.save(entry, table.dict.key(entry).copy(), hash);
  }
  table.dict.forEach((entry) => {
    if (!table.isObject(entry) || table.object(entry).type !== 'stream') return;
    const stream = table.object(entry) as Stream;
    for (const name of stream.groups.keys()) postponeGroup(stream.editGroup(name) as ConsumerGroup, milliseconds);
  });
}

function postponeGroup({ consumers }: ConsumerGroup, milliseconds: number): void {
  const later = (time: number): number => Math.max(time + milliseconds, 0);
  for (const consumer of consumers.values()) {
    consumer.seenAt = later(consumer.seenAt);
    if (consumer.activeAt !== NEVER_ACTIVE) consumer.activeAt = later(consumer.activeAt);
    for (const entry of consumer.pending.values()) entry.deliveredAt = later(entry.deliveredAt);
  }
}

function entriesOf(heap: DeadlineHeap): Handle[] {
  return Array.from({ length: heap.size }, (_, i) => heap.entryAt(EARLIEST + i));
}
