/** The commands that find their series by labels. They name no key, so they check the user's rights themselves. */
import type { Call } from '../../../engine/call.ts';
import { command, type Declaration } from '../../../engine/command.ts';
import { KeyPatterns } from '../../../engine/ports/key-patterns.ts';
import type { Reply } from '../../../protocol/reply.ts';
import type { Database } from '../../../store/database.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { type Condition, type Label, LabelIndex } from '../labels.ts';
import { type Query, runQuery, runReduced, type Source } from '../query.ts';
import { TimeSeries } from '../time-series.ts';
import { type Grouping, type LabelChoice, parseFilter, parseGrouping, parseLabelChoice } from './filter-syntax.ts';
import { parseQuery, QUERY_SYNTAX } from './query-syntax.ts';
import { sourceFor, writeEntryHeader, writeKeyedHeader, writeLabels, writeNewest, writeRows } from './replies.ts';
import { ABSENT, arityError, fail, find, has } from './words.ts';

const FILTER_SYNTAX = '[WITHLABELS | SELECTED_LABELS label ...] FILTER condition ...';
const UNREADABLE = new ReplyError(
  "NOPERM TSDB: current user doesn't have read permission to one or more keys that match the specified filter",
);

export const queryindex = command({
  syntax: 'TS.QUERYINDEX condition [condition ...]',
  summary: 'Lists the keys of the time series whose labels meet all conditions.',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  run({ db, reply }, args) {
    const keys = matchingKeys(db, parseFilter(args.rest())).filter((key) => db.lookup(key, 'silent') !== undefined);
    reply.set(keys.length);
    for (const key of keys) reply.bulk(key);
  },
});

export const mget = command({
  syntax: `TS.MGET [LATEST] ${FILTER_SYNTAX}`,
  summary: 'Returns the newest sample of each time series whose labels match.',
  since: '8.0.0',
  arity: -3,
  flags: ['readonly'],
  run(call) {
    const { reply, argv } = call;
    const at = find(argv, 'FILTER');
    if (at === ABSENT) throw arityError(argv);
    const choose = parseLabelChoice(argv);
    const sources = matchingSources(call, parseFilter(argv.slice(at + 1)), has(argv, 'LATEST'));
    writeKeyedHeader(reply, sources.length);
    for (const source of sources) {
      writeEntryHeader(reply, source.series.key, 2);
      writeLabels(reply, choose(source.series.labels));
      writeNewest(reply, source);
    }
  },
});

export const mrange = ranged(
  'TS.MRANGE',
  false,
  'As TS.RANGE for each time series whose labels match, or for groups of them.',
);
export const mrevrange = ranged('TS.MREVRANGE', true, 'As TS.MRANGE, with the newest first.');

function ranged(name: string, isReversed: boolean, summary: string): Declaration {
  return command({
    syntax: `${name} ${QUERY_SYNTAX} ${FILTER_SYNTAX} [GROUPBY label REDUCE reducer]`,
    summary,
    since: '8.0.0',
    arity: -4,
    flags: ['readonly'],
    run(call) {
      const { reply, argv } = call;
      const query = parseQuery(argv, 1, isReversed);
      const filterAt = find(argv, 'FILTER');
      if (filterAt === ABSENT) fail('missing FILTER argument');
      const choose = parseLabelChoice(argv);
      const groupAt = find(argv, 'GROUPBY');
      if (groupAt !== ABSENT && groupAt < filterAt) fail('GROUPBY should always come after filter');
      const conditions = argv.slice(filterAt + 1, groupAt === ABSENT ? argv.length : groupAt);
      if (conditions.length === 0) fail('missing labels for filter argument');
      const filter = parseFilter(conditions);
      const grouping = groupAt === ABSENT ? undefined : parseGrouping(argv, groupAt, query);
      const sources = matchingSources(call, filter, query.wantsLatest);
      if (grouping === undefined) writeEach(reply, sources, query, choose);
      else writeGroups(reply, sources, query, choose, grouping);
    },
  });
}

/** Some may be past their deadlines. */
function matchingKeys(db: Database, filter: readonly Condition[]): Slice[] {
  return db.keyspace.secondaryIndex(LabelIndex).find(filter).map(Slice.from);
}

function matchingSources(call: Call, filter: readonly Condition[], wantsLatest: boolean): Source[] {
  const { db, engine } = call;
  const rights = engine.service(KeyPatterns);
  const sources: Source[] = [];
  for (const key of matchingKeys(db, filter)) {
    const series = db.read(key, TimeSeries);
    if (series === undefined) continue;
    if (!rights.allows(call, key, 'read')) throw UNREADABLE;
    sources.push(sourceFor(db, series, wantsLatest));
  }
  return sources;
}

function writeEach(reply: Reply, sources: readonly Source[], query: Query, choose: LabelChoice): void {
  const notes = reply.protocol === 2 ? [] : [{ aggregators: query.aggregation?.aggregators ?? [] }];
  writeKeyedHeader(reply, sources.length);
  for (const source of sources) {
    writeEntryHeader(reply, source.series.key, 2 + notes.length);
    writeLabels(reply, choose(source.series.labels));
    for (const note of notes) reply.tree(note);
    writeRows(reply, query, (visit) => runQuery(source, query, visit));
  }
}

function writeGroups(
  reply: Reply,
  sources: readonly Source[],
  query: Query,
  choose: LabelChoice,
  { label, reducer }: Grouping,
): void {
  const groups = new Map<string, Source[]>();
  for (const source of sources) {
    const value = source.series.labels.find(([name]) => name === label)?.[1];
    if (value === undefined) continue;
    const members = groups.get(value) ?? [];
    members.push(source);
    groups.set(value, members);
  }
  writeKeyedHeader(reply, groups.size);
  for (const [value, members] of [...groups].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const keys = members.map(({ series }) => series.key);
    const notes = reply.protocol === 2 ? [] : [{ reducers: [reducer] }, { sources: keys }];
    const labels: Label[] = [
      [label, value],
      ['__reducer__', reducer],
      ['__source__', keys.join(',')],
    ];
    writeEntryHeader(reply, `${label}=${value}`, 2 + notes.length);
    // RESP3 has fields for the last two, and sends them as labels only if they are asked for by name.
    writeLabels(reply, choose(labels, reply.protocol === 2 ? labels : labels.slice(0, 1)));
    for (const note of notes) reply.tree(note);
    writeRows(reply, query, (visit) => runReduced(members, query, reducer, visit));
  }
}
