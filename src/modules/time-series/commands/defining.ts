import { command } from '../../../engine/command.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import { liveRules, type Rule, sourceOf } from '../compaction.ts';
import { editSeries, readSeries, requireRight } from './access.ts';
import { CREATION_SYNTAX, createSeries, parseDefinition } from './creation.ts';
import { parseAggregators } from './query-syntax.ts';
import { ABSENT, arityError, fail, find, timestampAt } from './words.ts';

export const create = command({
  syntax: `TS.CREATE key ${CREATION_SYNTAX}`,
  summary: 'Creates an empty time series.',
  since: '8.0.0',
  arity: -2,
  flags: ['write', 'denyoom'],
  categories: ['fast', 'timeseries'],
  keys: [keyAt(1, 'RW', 'insert')],
  run(call, args) {
    const key = args.next();
    const definition = parseDefinition(call.argv);
    if (call.db.lookup(key, 'write') !== undefined) fail('key already exists');
    createSeries(call, key, definition, 'ts.create');
    call.reply.ok();
  },
});

export const alter = command({
  syntax:
    'TS.ALTER key [RETENTION milliseconds] [CHUNK_SIZE bytes] [DUPLICATE_POLICY policy] [IGNORE time value] [LABELS label value ...]',
  summary: 'Changes the settings of a time series, or replaces its labels.',
  since: '8.0.0',
  arity: -2,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW')],
  run({ db, reply, argv }, args) {
    const { policy, labels } = parseDefinition(argv);
    editSeries(db, args.next(), 'ts.alter', (series) =>
      series.alter({ ...series.policy, ...policy }, labels ?? series.labels),
    );
    reply.ok();
  },
});

export const createrule = command({
  syntax: 'TS.CREATERULE source destination AGGREGATION aggregator duration [alignment]',
  summary: 'Has each bucket of one time series summed up in another, from now on.',
  since: '8.0.0',
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RO'), keyAt(2, 'RW')],
  run(call, args) {
    const { db, reply, argv } = call;
    const at = find(argv, 'AGGREGATION');
    if (argv.length < 6 || argv.length > 7 || at === ABSENT) throw arityError(argv);
    const { aggregators, duration } = parseAggregators(argv, at);
    const alignment = argv.length === 7 ? (timestampAt(argv, at + 3) ?? fail("Couldn't parse alignTimestamp")) : 0;
    if (aggregators.length > 1) fail('CREATERULE requires exactly one aggregation type');
    const [from, to] = args.take(2);
    if (from.equals(to)) fail('the source key and destination key should be different');
    for (const key of [from, to]) for (const right of ['read', 'write'] as const) requireRight(call, key, right);
    const source = readSeries(db, from, 'write');
    if (sourceOf(db, source)) fail('the source key already has a source rule');
    const destination = readSeries(db, to, 'write');
    if (liveRules(db, destination).length > 0) fail('the destination key already has a dst rule');
    if (sourceOf(db, destination)) fail('the destination key already has a src rule');
    const rule: Rule = {
      destinationKey: destination.key,
      aggregator: aggregators[0],
      duration,
      alignment,
      open: undefined,
    };
    editSeries(db, from, 'ts.createrule:src', (series) => series.link(undefined, [...liveRules(db, series), rule]));
    editSeries(db, to, 'ts.createrule:dest', (series) => series.link(source.key, []));
    reply.ok();
  },
});

export const deleterule = command({
  syntax: 'TS.DELETERULE source destination',
  summary: 'Ends a compaction. The destination keeps its samples.',
  since: '8.0.0',
  arity: 3,
  flags: ['write'],
  categories: ['fast', 'timeseries'],
  keys: [keyAt(1, 'RO'), keyAt(2, 'RW')],
  run({ db, reply }, args) {
    const [from, to] = args.take(2);
    editSeries(db, from, 'ts.deleterule:src', (series) => {
      const rules = liveRules(db, series);
      const kept = rules.filter(({ destinationKey }) => destinationKey !== to.toString());
      if (kept.length === rules.length) fail('compaction rule does not exist');
      series.link(series.sourceKey, kept);
    });
    editSeries(db, to, 'ts.deleterule:dest', (series) => series.link(undefined, series.rules));
    reply.ok();
  },
});
