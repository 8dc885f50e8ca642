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
  private readonly chunks: readonly Buffer[];
  private readonly takenAt: number;

  /** @internal */
  constructor(engine: Engine) {
    requireIdle(engine);
    this.takenAt = engine.clock.now();
    this.chunks = engine.service(Durability).encodeNow();
  }

  /** @internal */
  restoreTo(engine: Engine): void {
    requireIdle(engine);
    const loader = new RdbLoader(engine.store, { expiredBefore: this.takenAt });
    for (const chunk of this.chunks) loader.feed(chunk);
    const dataset = loader.end();
    for (const { id } of engine.store.databases) postpone(dataset.table(id), engine.clock.now() - this.takenAt);
    replaceData(engine, dataset);
  }
}

/** A damaged file rejects, and leaves the data as it was. */
export async function loadFile(engine: Engine, path: string | URL): Promise<void> {
  const loader = new RdbLoader(engine.store, { expiredBefore: engine.clock.now() });
  try {
    for await (const chunk of createReadStream(path)) loader.feed(chunk);
    requireIdle(engine);
    loader.end();
  } catch (error) {
    loader.dispose();
    throw error instanceof RdbError ? new Error(`${path}, at byte ${error.offset}: ${error.message}`) : error;
  }
  replaceData(engine, loader.dataset);
}

export function emptyData(engine: Engine): void {
  requireIdle(engine);
  replaceData(engine, new Dataset(engine.store));
}

function replaceData(engine: Engine, dataset: Dataset): void {
  const durability = engine.service(Durability);
  engine.dispatcher.asUnit(() => {
    durability.install(dataset);
    engine.store.dirty++;
    engine.dataReplaced.emit();
    durability.disk.restartAof('now');
  });
}

function requireIdle(engine: Engine): void {
  if (engine.isStopped) throw new Error('The server is closed');
  if (engine.service(Durability).loading !== undefined) throw new Error('The server is still loading its data');
  if (engine.dispatcher.isMidCommand) throw new Error('A script is still running. SCRIPT KILL ends it.');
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
    table.requeueFields(entry, hash);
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
