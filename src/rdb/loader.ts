/**
 * Reads an RDB file from chunks, as they come from a disk or a socket, into a `Dataset`.
 *
 * Each step reads one record and only then acts on it. When the input runs out in the middle of a step, the step is
 * simply taken again later. A large collection is many steps (see `Assembly`), so little waits undecoded.
 *
 * Nothing in the input is trusted. On any fault an RdbError says where and what, and all that was built is freed.
 */
import type { Keyspace } from '../store/keyspace.ts';
import type { Store } from '../store/store.ts';
import type { Value } from '../store/value.ts';
import { NONE } from '../structures/arena.ts';
import { Slice } from '../util/bytes/slice.ts';
import { quote } from '../util/bytes/split-words.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { Assembly } from './assembly.ts';
import { readAuxRecord } from './aux-record.ts';
import { CHECKSUM_BYTES, Crc64 } from './crc64.ts';
import { Dataset } from './dataset.ts';
import { check, LATEST_VERSION, Opcode, RdbError, VALKEY_VERSION } from './format.ts';
import { isBadInput } from './payload.ts';
import { PendingInput } from './pending-input.ts';
import { OUT_OF_INPUT, RdbReader } from './reader.ts';
import { beginValue } from './values.ts';

const SIGNATURE_BYTES = 9;
const FIRST_VERSION_WITH_CHECKSUM = 5;
/** A type, a key of one byte and an empty value. */
const SMALLEST_RECORD_BYTES = 4;
const MAX_SHOWN_KEY_BYTES = 100;

export interface LoadOptions {
  /** Leaves out the keys whose deadline is before this time. A replica or an AOF keeps them until their DEL. */
  readonly expiredBefore?: number | undefined;
  /** The size of the input, if it is known. It bounds what is set aside for the keys that the file announces. */
  readonly totalBytes?: number | undefined;
  /** Of two keys with one name the later wins, where otherwise the file is damaged. */
  readonly allowsDuplicates?: boolean | undefined;
}

export function hasRdbSignature(start: Buffer): boolean {
  return /^(REDIS|VALKEY)/.test(start.toString('latin1', 0, SIGNATURE_BYTES));
}

/** The auxiliary fields that stand whole at the head of these bytes. */
export function leadingProperties(start: Buffer): Map<string, string> {
  const properties = new Map<string, string>();
  const reader = new RdbReader(Slice.of(start));
  try {
    reader.raw(SIGNATURE_BYTES);
    while (reader.byte() === Opcode.property) properties.set(reader.string().toString(), reader.string().toString());
  } catch (error) {
    if (!isBadInput(error)) throw error;
  }
  return properties;
}

export class RdbLoader {
  /** The caller's, once `end` has returned it. */
  readonly dataset: Dataset;
  /** True once the file's last byte has been read. What was fed after it is then in `pending`. */
  isDone = false;
  readonly pending = new PendingInput();
  private readonly crc = new Crc64();
  private version = 0;
  private table: Keyspace;
  private reservableKeys: number;
  /** Where the record being read starts in the whole input. */
  private recordOffset = 0;
  /** What is known so far of the next key. */
  private key: Slice | undefined = undefined;
  private deadline: Int64 | undefined = undefined;
  private stamp: number | undefined = undefined;
  private assembly: Assembly | undefined = undefined;

  constructor(
    private readonly store: Store,
    private readonly options: LoadOptions = {},
  ) {
    this.dataset = new Dataset(store);
    this.table = this.dataset.table(0);
    this.reservableKeys = (options.totalBytes ?? 0) / SMALLEST_RECORD_BYTES;
  }

  /** Decodes as much as it can. The chunk must not be overwritten afterwards. */
  feed(chunk: Buffer): void {
    if (this.pending.add(chunk) && !this.isDone) this.decode(false);
  }

  /** Says that no more is coming, and throws unless the file was whole. */
  end(): Dataset {
    if (!this.isDone) this.decode(true);
    return this.dataset;
  }

  /** Gives up, and frees what was read. */
  dispose(): void {
    this.assembly?.value.dispose();
    this.assembly = undefined;
    this.dataset.dispose();
  }

  private decode(isLast: boolean): void {
    const { pending } = this;
    const reader = new RdbReader(Slice.of(pending.bytes()));
    let start = 0;
    try {
      for (; !this.isDone; start = reader.position) {
        if (this.assembly !== undefined) {
          this.addKey(this.assembly.complete(reader));
          continue;
        }
        this.recordOffset = pending.offset + start;
        if (this.version === 0) this.readSignature(reader);
        else this.readRecord(reader);
      }
    } catch (error) {
      if (error !== OUT_OF_INPUT) throw this.failure(error);
      if (isLast) throw this.failure(new RdbError('the data ends too soon'));
      if (this.assembly !== undefined) start = reader.position;
    }
    if (!this.isDone && this.store.settings.rdbchecksum) this.crc.add(reader.buffer, 0, start);
    pending.consume(start, reader.wanted);
  }

  private failure(error: unknown): unknown {
    this.dispose();
    if (error instanceof RdbError) {
      error.offset = this.recordOffset;
      const name = this.key?.sub(0, Math.min(this.key.length, MAX_SHOWN_KEY_BYTES));
      const isShown = name !== undefined && !this.store.settings['hide-user-data-from-log'];
      if (isShown) error.message += ` (key ${quote(name.toString())})`;
    }
    return error;
  }

  private readSignature(reader: RdbReader): void {
    const [, redis, valkey] = /^(?:REDIS(\d{4})|VALKEY(\d{3}))$/.exec(reader.raw(SIGNATURE_BYTES).toString()) ?? [];
    const version = Number(redis ?? valkey);
    check(version > 0, 'this is not an RDB file');
    const isKnown = redis === undefined ? version === VALKEY_VERSION : version <= LATEST_VERSION;
    check(isKnown, `this is RDB version ${version}, and resplica reads 1 to ${LATEST_VERSION} and ${VALKEY_VERSION}`);
    this.version = version;
  }

  private readRecord(reader: RdbReader): void {
    const type = reader.byte();
    if (type >= Opcode.keyMetadata) {
      this.readOpcode(reader, type);
      return;
    }
    this.key = reader.string();
    const value = beginValue(reader, type, this.version, this.store);
    if (value instanceof Assembly) this.assembly = value;
    else this.addKey(value);
  }

  private readOpcode(reader: RdbReader, opcode: number): void {
    const { usage } = this.store;
    if (opcode === Opcode.deadlineMs) {
      this.deadline = reader.int64();
    } else if (opcode === Opcode.deadlineSeconds) {
      this.deadline = reader.int32() * 1000;
    } else if (opcode === Opcode.idleSeconds) {
      const idleMs = Number(reader.uint64()) * 1000;
      if (!usage.countsFrequency) this.stamp = usage.withIdleMs(idleMs);
    } else if (opcode === Opcode.frequency) {
      const count = reader.byte();
      if (usage.countsFrequency) this.stamp = usage.withFrequency(count);
    } else if (opcode === Opcode.select) {
      this.select(reader.length());
    } else if (opcode === Opcode.tableSizes) {
      const [keys] = [reader.length(), reader.length()];
      this.reserve(keys);
    } else if (opcode === Opcode.slotInfo) {
      for (let i = 0; i < 3; i++) reader.length();
    } else if (opcode === Opcode.property) {
      this.dataset.properties.set(reader.string().toString(), reader.string().toString());
    } else if (opcode === Opcode.library) {
      this.dataset.libraries.push(reader.string().toString());
    } else if (opcode === Opcode.moduleData) {
      this.dataset.auxRecords.push(readAuxRecord(reader));
    } else {
      check(opcode === Opcode.end, `a record is of kind ${opcode}, which resplica does not have`);
      this.readEnd(reader);
    }
  }

  private select(db: number): void {
    const { length } = this.store.databases;
    check(db < length, `there are keys in database ${db}, but "databases" is only ${length}`);
    this.table = this.dataset.table(db);
  }

  private reserve(declared: number): void {
    const count = Math.min(declared, this.reservableKeys);
    this.reservableKeys -= count;
    if (count > 0) this.table.dict.reserve(count);
  }

  /** A checksum of zero means that none was computed. */
  private readEnd(reader: RdbReader): void {
    if (this.version >= FIRST_VERSION_WITH_CHECKSUM) {
      const stored = reader.raw(CHECKSUM_BYTES);
      if (this.store.settings.rdbchecksum && stored.view().some((byte) => byte !== 0)) {
        check(this.crc.add(reader.buffer, 0, stored.start).digest().equals(stored.view()), 'the checksum is wrong');
      }
    }
    this.isDone = true;
  }

  /** Old servers could save an empty collection, which is skipped. */
  private addKey(value: Slice | Value): void {
    const { table, dataset, deadline, options } = this;
    const key = this.key as Slice;
    const isExpired = deadline !== undefined && deadline < (options.expiredBefore ?? -Infinity);
    this.assembly = undefined;
    if (isExpired || (!(value instanceof Slice) && value.isEmpty)) {
      if (isExpired) dataset.expiredCount++;
      if (!(value instanceof Slice)) value.dispose();
    } else {
      const twin = table.dict.find(key);
      if (twin !== NONE) table.remove(twin, key);
      const entry = table.add(key, value, this.stamp ?? this.store.usage.forNewKey());
      if (deadline !== undefined) table.setDeadline(entry, deadline);
      check(twin === NONE || options.allowsDuplicates === true, 'a key is there twice');
      dataset.keyCount++;
    }
    this.key = this.deadline = this.stamp = undefined;
  }
}
