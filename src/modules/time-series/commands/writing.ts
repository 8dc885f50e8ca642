import type { Call } from '../../../engine/call.ts';
import { command, type Declaration } from '../../../engine/command.ts';
import { keyAt, keyRange } from '../../../engine/key-specs.ts';
import { genericEvent } from '../../../store/events.ts';
import type { Slice, Word } from '../../../util/bytes/slice.ts';
import { ReplyError, WRONG_TYPE } from '../../../util/reply-error.ts';
import { compactDeleted, liveRules } from '../compaction.ts';
import type { DuplicatePolicy } from '../policy.ts';
import { TimeSeries } from '../time-series.ts';
import { bucketAt, type Timestamp } from '../timestamp.ts';
import { editSeries, failure, NOT_A_SERIES } from './access.ts';
import { offer, parseTimestamp, parseValue } from './adding.ts';
import { CREATION_SYNTAX, createImplicitly, parseDuplicatePolicy } from './creation.ts';
import { parseRange } from './query-syntax.ts';
import { ABSENT, arityError, doubleAt, fail, find, integerAt } from './words.ts';

const OTHER_TYPE = failure('the key is not a TSDB key');
const BEHIND = new ReplyError('TSDB: timestamp must be equal to or higher than the maximum existing timestamp');

export const add = command({
  syntax: `TS.ADD key timestamp|* value [ON_DUPLICATE policy] ${CREATION_SYNTAX}`,
  summary: 'Adds a sample to a time series, which is created if need be.',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'insert')],
  run(call) {
    const { argv } = call;
    const value = parseValue(argv[3]);
    const timestamp = parseTimestamp(call, argv[2]);
    let stored = addTo(call, argv[1], timestamp, value, argv.length > 4);
    if (stored === undefined) {
      createImplicitly(call, argv[1]);
      stored = addTo(call, argv[1], timestamp, value, false) as Timestamp;
    }
    if (argv[2].is('*') && call.engine.propagation.isActive)
      call.propagateList((argv as readonly Word[]).with(2, timestamp));
    call.reply.integer(stored);
  },
});

export const madd = command({
  syntax: 'TS.MADD key timestamp|* value [key timestamp|* value ...]',
  summary: 'Adds samples to time series that exist. Each succeeds or fails by itself.',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyRange(1, -1, 3, 'RW', 'insert')],
  run(call) {
    const { argv, reply } = call;
    if (argv.length % 3 !== 1) throw arityError(argv);
    const added: Word[] = [argv[0]];
    reply.array((argv.length - 1) / 3);
    for (let i = 1; i < argv.length; i += 3) {
      try {
        const value = parseValue(argv[i + 2]);
        const timestamp = parseTimestamp(call, argv[i + 1]);
        const stored = addTo(call, argv[i], timestamp, value, false);
        if (stored === undefined) throw OTHER_TYPE;
        reply.integer(stored);
        added.push(argv[i], timestamp, argv[i + 2]);
      } catch (error) {
        if (!(error instanceof ReplyError)) throw error;
        reply.error(error.text);
      }
    }
    if (added.length > 1) call.propagateList(added);
  },
});

export const incrby = counter('TS.INCRBY', 1, 'Adds a sample that is the newest value plus an amount.');
export const decrby = counter('TS.DECRBY', -1, 'Adds a sample that is the newest value less an amount.');

export const del = command({
  syntax: 'TS.DEL key from to',
  summary: 'Deletes the samples between two timestamps.',
  since: '8.0.0',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW')],
  run({ db, reply, argv }, args) {
    const [from, to] = parseRange(argv, 2);
    const deleted = editSeries(db, args.next(), 'ts.del', (series) => {
      if (liveRules(db, series).some((rule) => bucketAt(from, rule).start < series.oldest)) {
        fail(
          'When a series has compactions, deleting samples or compaction buckets beyond the series retention period is not possible',
        );
      }
      const newest = series.samples.head.last;
      const count = series.delete(from, to);
      compactDeleted(db, series, [from, to], newest);
      return count;
    });
    reply.integer(deleted);
  },
});

/** Undefined if there is no such key. */
function addTo(
  call: Call,
  key: Slice,
  timestamp: Timestamp,
  value: number,
  hasOptions: boolean,
): Timestamp | undefined {
  try {
    return call.db.update(key, TimeSeries, 'ts.add', (series) => {
      const override: DuplicatePolicy | undefined = hasOptions
        ? parseDuplicatePolicy(call.argv, 'ON_DUPLICATE')
        : undefined;
      return offer(call, series, timestamp, value, override);
    });
  } catch (error) {
    throw error === WRONG_TYPE ? OTHER_TYPE : error;
  }
}

function counter(name: string, sign: 1 | -1, summary: string): Declaration {
  const event = genericEvent(name.toLowerCase());
  return command({
    syntax: `${name} key amount [TIMESTAMP timestamp|*] ${CREATION_SYNTAX}`,
    summary,
    since: '8.0.0',
    arity: -3,
    flags: ['write', 'denyoom'],
    keys: [keyAt(1, 'RW')],
    run(call, args) {
      const { db, argv, engine } = call;
      const key = args.next();
      const existing = db.lookup(key, 'write')?.value;
      if (existing !== undefined && !(existing instanceof TimeSeries)) throw NOT_A_SERIES;
      const amount = doubleAt(argv, 2) ?? fail('invalid increase/decrease value');
      const at = find(argv, 'TIMESTAMP');
      const isNow = at === ABSENT || argv[at + 1]?.is('*');
      const timestamp = isNow ? engine.store.now : (integerAt(argv, at + 1) ?? fail('invalid timestamp'));
      if (timestamp < 0) fail('invalid timestamp');
      if (existing === undefined) createImplicitly(call, key);
      const stored = db.update(key, TimeSeries, event, (series) => {
        const { last, lastValue } = series.samples.head;
        if (timestamp < last) throw BEHIND;
        if (Number.isNaN(lastValue)) fail('cannot increment/decrement NaN value');
        return offer(call, series, timestamp, lastValue + sign * amount, 'last');
      });
      // The first TIMESTAMP is the one that counts.
      if (isNow && engine.propagation.isActive)
        call.propagateList([...argv.slice(0, 3), 'TIMESTAMP', timestamp, ...argv.slice(3)]);
      call.reply.integer(stored as Timestamp);
    },
  });
}
