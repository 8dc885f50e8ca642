/** One key's value, to and from the bytes that an RDB file would hold for it. */
import type { Args } from '../../engine/args.ts';
import { int64Of } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { isBadInput, openPayload } from '../../rdb/payload.ts';
import { lendDump, restoreValue } from '../../rdb/values.ts';
import { genericEvent } from '../../store/events.ts';
import type { Usage } from '../../store/usage.ts';
import type { Value } from '../../store/value.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { addInt64, INT64_MIN } from '../../util/numbers/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';

const BAD_DATA = new ReplyError('ERR Bad data format');
const RESTORED = genericEvent('restore');

export const dump = command({
  syntax: 'DUMP key',
  summary: "Gives a key's value in the form that RESTORE takes, here or on Redis.",
  since: '2.6.0',
  arity: 2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run({ engine, db, reply }, args) {
    const stored = db.lookup(args.next());
    reply.bulk(stored && lendDump(stored.value, engine.settings.rdbcompression));
  },
});

export const restore = command({
  syntax: 'RESTORE key ttl serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]',
  summary: 'Creates a key from what DUMP gave.',
  since: '2.6.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'OW', 'update')],
  categories: ['keyspace', 'dangerous'],
  run: restoreKey,
});

interface RestoreOptions {
  replaces: boolean;
  isAbsolute: boolean;
  idleSeconds?: number;
  frequency?: number;
}

function restoreKey(call: Call, args: Args): void {
  const { db, reply, engine } = call;
  const { store } = engine;
  const [key, ttlWord, payload] = args.take(3);
  const options = readOptions(args);
  if (!options.replaces && db.lookup(key, 'write') !== undefined) {
    throw new ReplyError('BUSYKEY Target key name already exists.');
  }
  const ttl = int64Of(ttlWord);
  if (ttl < 0) throw new ReplyError('ERR Invalid TTL value, must be >= 0');
  const value = decode(call, payload);
  // Redis lets the sum overflow, which puts it in the past.
  const deadline = ttl === 0 ? undefined : options.isAbsolute ? ttl : (addInt64(ttl, store.now) ?? INT64_MIN);
  if (deadline !== undefined && (store.hasPassed(deadline) || deadline < 0)) {
    if (!(value instanceof Slice)) value.dispose();
    if (db.delete(key)) call.propagateAs(store.removal('server-del'), key);
  } else {
    db.recreate(key, () => db.put(key, value, RESTORED, { deadline, stamp: stampFor(options, store.usage) }));
    if (deadline !== undefined && !options.isAbsolute) {
      call.propagateList([call.argv[0], key, deadline, ...call.argv.slice(3), 'ABSTTL']);
    }
  }
  reply.ok();
}

function readOptions(args: Args): RestoreOptions {
  const options: RestoreOptions = { replaces: false, isAbsolute: false };
  while (!args.isDone) {
    if (args.accept('REPLACE')) {
      options.replaces = true;
    } else if (args.accept('ABSTTL')) {
      options.isAbsolute = true;
    } else if (options.frequency === undefined && args.accept('IDLETIME', 1)) {
      options.idleSeconds = args.integer();
      if (options.idleSeconds < 0) throw new ReplyError('ERR Invalid IDLETIME value, must be >= 0');
    } else if (options.idleSeconds === undefined && args.accept('FREQ', 1)) {
      options.frequency = args.integer();
      if (options.frequency < 0 || options.frequency > 255) {
        throw new ReplyError('ERR Invalid FREQ value, must be >= 0 and <= 255');
      }
    } else {
      throw SYNTAX;
    }
  }
  return options;
}

function decode({ engine }: Call, payload: Slice): Slice | Value {
  const { reader, version } = openPayload(payload, engine.service(Durability).verifiesPayloads);
  try {
    const value = restoreValue(reader, version, engine.store);
    if (value instanceof Slice || !value.isEmpty) return value;
    value.dispose();
  } catch (error) {
    if (!isBadInput(error)) throw error;
  }
  throw BAD_DATA;
}

/** A restored key is a new one, whatever it replaces. Of the two options, only the one that the policy keeps counts. */
function stampFor({ idleSeconds = 0, frequency }: RestoreOptions, usage: Usage): number {
  if (!usage.countsFrequency) return usage.withIdleMs(idleSeconds * 1000);
  return frequency === undefined ? usage.forNewKey() : usage.withFrequency(frequency);
}
