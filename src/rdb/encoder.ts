/** Writes a whole dataset as an RDB file, from keys that are handed to it in any order. */

import type { Remainder } from '../store/snapshot.ts';
import type { Store } from '../store/store.ts';
import { StoredKey } from '../store/stored-key.ts';
import { Slice } from '../util/bytes/slice.ts';
import type { AuxPosition, AuxRecord } from './aux-record.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import { COMMON_VERSION, FIELD_DEADLINES_VERSION, Opcode, RdbType } from './format.ts';
import { OrderedOutput } from './ordered-output.ts';
import { writeLibraries } from './payload.ts';
import { isLarge, SlicedWriter } from './sliced-writer.ts';
import { rdbTypeOf, versionFor, writeValue } from './values.ts';
import { RdbWriter } from './writer.ts';

/** Takes every key of a dataset, and is then ended. It throws only when out of memory or disk, and is then unusable. */
export interface Encoder {
  /** With `inSlices`, which is for a snapshot, most of the work on a large value is left in a remainder. */
  add(db: number, stored: StoredKey, inSlices?: boolean): Remainder | undefined;
  end(): void;
}

/** What a file holds beside its keys. All text is in byte strings. */
export interface Preamble {
  /** Redis's auxiliary fields, such as `redis-ver` and `repl-id`. */
  readonly properties: Readonly<Record<string, string | number>>;
  readonly libraries: readonly string[];
  readonly auxRecords?: readonly AuxRecord[];
}

export class RdbEncoder implements Encoder {
  private readonly writer: RdbWriter;
  private readonly output: OrderedOutput;
  private readonly crc: Crc64 | undefined;
  /** The numbers of keys and of deadlines, for each database that has not come up yet. */
  private readonly tableSizes = new Map<number, readonly [number, number]>();
  private readonly usage: 'frequency' | 'idleness' | undefined;
  private readonly version: number;
  private readonly auxRecords: readonly AuxRecord[];
  private selected = -1;

  /** To be made at the instant that the keys will be from. Each chunk is `emit`'s to keep. */
  constructor(
    private readonly store: Store,
    { properties, libraries, auxRecords = [] }: Preamble,
    private readonly emit: (chunk: Buffer) => void,
  ) {
    const { rdbcompression, rdbchecksum, 'maxmemory-policy': policy } = store.settings;
    this.version = versionOf(store);
    this.auxRecords = auxRecords;
    this.crc = rdbchecksum ? new Crc64() : undefined;
    this.usage = store.usage.countsFrequency ? 'frequency' : /lr[um]$/.test(policy) ? 'idleness' : undefined;
    for (const { id, size, keyspace } of store.databases) this.tableSizes.set(id, [size, keyspace.deadlines.size]);
    this.output = new OrderedOutput((chunk) => {
      this.crc?.add(chunk);
      emit(chunk);
    });
    this.writer = new RdbWriter((chunk) => this.output.write(chunk), rdbcompression);
    this.writer.raw(Slice.from(`REDIS${String(this.version).padStart(4, '0')}`));
    for (const [name, value] of Object.entries(properties)) {
      this.writer.byte(Opcode.property);
      this.writer.string(Slice.from(name));
      this.writer.string(Slice.from(value));
    }
    this.writeAuxRecords('before keys');
    writeLibraries(this.writer, libraries);
  }

  add(db: number, stored: StoredKey, inSlices = false): Remainder | undefined {
    const { writer } = this;
    const { deadline, value } = stored;
    if (db !== this.selected) this.select(db);
    if (deadline !== undefined) {
      writer.byte(Opcode.deadlineMs);
      writer.int64(deadline);
    }
    if (this.usage === 'frequency') {
      writer.byte(Opcode.frequency);
      writer.byte(this.store.usage.frequency(stored.stamp));
    } else if (this.usage === 'idleness') {
      writer.byte(Opcode.idleSeconds);
      writer.length(Math.floor(this.store.usage.idleMs(stored.stamp) / 1000));
    }
    const wanted = rdbTypeOf(value);
    // A stream that had the default idempotency limits seems to need more if the defaults have changed since.
    const type = versionFor(wanted) > this.version ? RdbType.stream3 : wanted;
    writer.byte(type);
    writer.string(stored.key);
    if (!(inSlices && isLarge(value))) {
      writeValue(writer, value, type);
      return undefined;
    }
    const sliced = new SlicedWriter(writer.compresses);
    writeValue(sliced, value, type);
    writer.flush();
    return this.output.append(sliced);
  }

  end(): void {
    this.writeAuxRecords('after keys');
    this.writer.byte(Opcode.end);
    this.writer.flush();
    this.emit(this.crc?.digest() ?? Buffer.alloc(CHECKSUM_BYTES));
  }

  private writeAuxRecords(position: AuxPosition): void {
    for (const record of this.auxRecords.filter((each) => each.position === position)) {
      this.writer.byte(Opcode.moduleData);
      this.writer.raw(record.bytes);
    }
  }

  /** A snapshot may come back to a database many times, which the format allows. */
  private select(db: number): void {
    const { writer } = this;
    this.selected = db;
    writer.byte(Opcode.select);
    writer.length(db);
    const sizes = this.tableSizes.get(db);
    if (sizes === undefined) return;
    this.tableSizes.delete(db);
    writer.byte(Opcode.tableSizes);
    for (const size of sizes) writer.length(size);
  }
}

/** Encodes the data as it is now, in one go. This needs no snapshot, so it may be done while one is running. */
export function encodeAll(store: Store, encoder: Encoder): void {
  for (const { id, keyspace } of store.databases) {
    const entries = new Uint32Array(keyspace.dict.size);
    let count = 0;
    keyspace.dict.forEach((entry) => {
      entries[count++] = entry;
    });
    // In the order of their handles, entries are read as they lie in memory, which spares a cache miss or more on each.
    for (const entry of entries.sort()) encoder.add(id, new StoredKey(keyspace, entry | 0));
  }
  encoder.end();
}

/** The version comes first in the file, so the few things that can raise it are looked at beforehand. */
function versionOf(store: Store): number {
  let version = COMMON_VERSION;
  for (const { keyspace } of store.databases) {
    if (keyspace.fieldDeadlines.size > 0) version = Math.max(version, FIELD_DEADLINES_VERSION);
    for (const value of keyspace.versionedValues) version = Math.max(version, versionFor(rdbTypeOf(value)));
  }
  return version;
}
