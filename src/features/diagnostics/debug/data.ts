/** The DEBUG actions that look into the data, make some, or send it to the disk and back. */

import { checkStringLength } from '../../../commands/shared/string-limit.ts';
import type { Call } from '../../../engine/call.ts';
import { type Disk, Durability } from '../../../engine/ports/durability.ts';
import { dumpValue } from '../../../rdb/values.ts';
import { Digest, datasetDigest, valueDigest } from '../../../store/digest.ts';
import { List } from '../../../store/values/list.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { INT64_MAX } from '../../../util/numbers/int64.ts';
import { NO_SUCH_KEY, NOT_POSITIVE, ReplyError } from '../../../util/reply-error.ts';
import type { Action } from './action.ts';

/** What DUMP puts around a value: its type, then a version and a checksum. */
const ENVELOPE_BYTES = 1 + 2 + 8;
const LRU_CLOCK_RANGE = 2 ** 24;
const BAD_RELOAD_OPTION = new ReplyError('ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.');

export const digest: Action = {
  syntax: 'DIGEST',
  summary: 'Gives a fingerprint of all the data.',
  takes: [0, 0],
  run: ({ engine, reply }) => reply.status(String(datasetDigest(engine.store))),
};

export const digestValue: Action = {
  syntax: 'DIGEST-VALUE [key [key ...]]',
  summary: "Gives a fingerprint of each key's value.",
  takes: [0, Infinity],
  run({ db, reply }, args) {
    reply.array(args.remaining);
    for (const key of args.rest()) {
      const stored = db.inspect(key);
      reply.status(String(stored === undefined ? new Digest() : valueDigest(stored)));
    }
  },
};

export const object: Action = {
  syntax: 'OBJECT key',
  summary: 'Describes how a key is stored, even if it has expired. Values have no address here, so that is zero.',
  takes: [1, 1],
  run({ engine: { store, settings }, db, reply }, args) {
    const stored = db.inspect(args.next());
    if (stored === undefined) throw NO_SUCH_KEY;
    const { value, encoding } = stored;
    const idleMs = store.usage.idleMs(stored.stamp);
    const fields = [
      `Value at:0x0 refcount:1 encoding:${encoding}`,
      `serializedlength:${dumpValue(value, settings.rdbcompression).length - ENVELOPE_BYTES}`,
      `lru:${Math.floor((store.now - idleMs) / 1000) % LRU_CLOCK_RANGE}`,
      `lru_seconds_idle:${Math.floor(idleMs / 1000)}`,
    ];
    if (value instanceof List && encoding === 'quicklist') {
      const blocks = value.blockSizes();
      fields.push(
        `ql_nodes:${blocks.length} ql_avg_node:${(value.size / blocks.length).toFixed(2)}`,
        `ql_listpack_max:${settings['list-max-listpack-size']} ql_compressed:0`,
        `ql_uncompressed_size:${blocks.reduce((sum, bytes) => sum + bytes, 0)}`,
      );
    }
    reply.status(fields.join(' '));
  },
};

export const populate: Action = {
  syntax: 'POPULATE count [prefix] [size]',
  summary: 'Makes the string keys prefix:0, prefix:1 and so on, where they are missing. Nothing is propagated.',
  takes: [1, 3],
  run(call, args) {
    const { db } = call;
    const count = args.integerIn(0, INT64_MAX, NOT_POSITIVE);
    const prefix = args.optional() ?? 'key';
    const size = args.isDone ? 0 : args.integerIn(0, INT64_MAX, NOT_POSITIVE);
    checkStringLength(call, size);
    call.propagateNothing();
    for (let i = 0; i < count; i++) {
      const key = Slice.from(`${prefix}:${i}`);
      if (db.lookup(key, 'write') !== undefined) continue;
      const text = `value:${i}`;
      const value = Buffer.alloc(size || text.length);
      value.write(text, 'latin1');
      db.put(key, Slice.of(value), []);
    }
  },
};

export const reload: Action = {
  syntax: 'RELOAD [MERGE] [NOFLUSH] [NOSAVE]',
  summary: 'Saves the RDB file and loads it again.',
  takes: [0, Infinity],
  run(call, args) {
    const given = new Set<string>();
    while (!args.isDone) given.add(args.keyword(['MERGE', 'NOFLUSH', 'NOSAVE'], BAD_RELOAD_OPTION));
    const options = { merge: given.has('MERGE'), noFlush: given.has('NOFLUSH'), noSave: given.has('NOSAVE') };
    load(call, 'ERR Error trying to load the RDB dump, check server logs.', (disk) => disk.reload(options));
  },
};

export const loadaof: Action = {
  syntax: 'LOADAOF',
  summary: 'Empties the server and replays the AOF.',
  takes: [0, 0],
  run: (call) => load(call, 'ERR Error trying to load the AOF files, check server logs.', (disk) => disk.reloadAof()),
};

function load(call: Call, failure: string, work: (disk: Disk) => void): void {
  const { engine } = call;
  call.propagateNothing();
  try {
    work(engine.service(Durability).disk);
  } catch (error) {
    engine.log.warning(`DEBUG could not load the data: ${(error as Error).message}`);
    throw new ReplyError(failure);
  }
}
