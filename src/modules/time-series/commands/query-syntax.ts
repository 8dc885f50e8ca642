/** The options of the range queries, checked in the order in which RedisTimeSeries checks them. */
import { INT64_MAX } from '../../../util/numbers/int64.ts';
import type { Aggregation } from '../buckets.ts';
import type { Query } from '../query.ts';
import { AGGREGATORS, type Aggregator, aggregatorNamed } from '../summary.ts';
import type { Timestamp } from '../timestamp.ts';
import { ABSENT, doubleAt, fail, find, has, integerAt, required, timestampAt, type Words } from './words.ts';

export const QUERY_SYNTAX =
  'from to [LATEST] [FILTER_BY_TS timestamp ...] [FILTER_BY_VALUE min max] [COUNT count] [[ALIGN time] AGGREGATION aggregator[,...] duration [BUCKETTIMESTAMP start|mid|end] [EMPTY]]';

const MAX_AGGREGATORS = AGGREGATORS.length + 1;
const MAX_FILTER_TIMESTAMPS = 128;
/** Enough of a word to hold one aggregator too many. */
const MAX_LIST_BYTES = 256;

/** `at` is the index of the range's start. */
export function parseQuery(argv: Words, at: number, isReversed: boolean): Query {
  const [from, to] = parseRange(argv, at);
  const count = parseCount(argv);
  const bucketing = parseBucketing(argv);
  const alignment = parseAlignment(argv, at, bucketing !== undefined);
  const values = parseValueFilter(argv);
  const timestamps = parseTimestampFilter(argv);
  const aggregation = bucketing && { ...bucketing, alignment };
  return { from, to, isReversed, count, wantsLatest: has(argv, 'LATEST'), timestamps, values, aggregation };
}

export function parseRange(argv: Words, at: number): [Timestamp, Timestamp] {
  return [
    argv[at].is('-') ? 0 : (timestampAt(argv, at) ?? fail('wrong fromTimestamp')),
    argv[at + 1].is('+') ? INT64_MAX : (timestampAt(argv, at + 1) ?? fail('wrong toTimestamp')),
  ];
}

/** The two words after AGGREGATION, which is at `at`. */
export function parseAggregators(argv: Words, at: number): Pick<Aggregation, 'aggregators' | 'duration'> {
  const duration = integerAt(argv, at + 2) ?? fail("Couldn't parse AGGREGATION");
  const list = argv[at + 1];
  if (list.length === 0) fail('Unknown aggregation type');
  const names = list.sub(0, Math.min(list.length, MAX_LIST_BYTES)).toString().split(',');
  const aggregators = names.map((name, index): Aggregator => {
    if (name === '') fail('Empty aggregation type in list');
    if (index >= MAX_AGGREGATORS) fail('Too many aggregation types');
    return aggregatorNamed(name) ?? fail('Unknown aggregation type');
  });
  return duration > 0 ? { aggregators, duration } : fail('bucketDuration must be greater than zero');
}

function parseCount(argv: Words): number {
  let at = find(argv, 'COUNT');
  // `count` is an aggregator and a reducer too.
  for (const keyword of ['AGGREGATION', 'REDUCE']) {
    if (at !== ABSENT && at === find(argv, keyword) + 1) at = find(argv, 'COUNT', at + 1);
  }
  if (at === ABSENT) return Infinity;
  if (at + 1 === argv.length) fail('COUNT argument is missing');
  const count = integerAt(argv, at + 1) ?? fail("Couldn't parse COUNT");
  return count < 1 ? fail('Invalid COUNT value') : Number(count);
}

function parseBucketing(argv: Words): Omit<Aggregation, 'alignment'> | undefined {
  const at = find(argv, 'AGGREGATION');
  if (at === ABSENT) return undefined;
  const { aggregators, duration } = parseAggregators(argv, at);
  const emptyAt = find(argv, 'EMPTY');
  if (![ABSENT, at + 3, at + 5].includes(emptyAt))
    fail('EMPTY flag should be the 3rd or 5th flag after AGGREGATION flag');
  return { aggregators, duration, reportsEmpty: emptyAt !== ABSENT, stamp: parseStamp(argv, at) };
}

function parseStamp(argv: Words, aggregationAt: number): Aggregation['stamp'] {
  const at = find(argv, 'BUCKETTIMESTAMP');
  if (at === ABSENT) return 'start';
  if (at !== aggregationAt + 3 && at !== aggregationAt + 4) {
    fail('BUCKETTIMESTAMP flag should be the 3rd or 4th flag after AGGREGATION flag');
  }
  const word = required(argv, at + 1);
  if (word.is('START') || word.is('-')) return 'start';
  if (word.is('END') || word.is('+')) return 'end';
  return word.is('MID') || word.is('~') ? 'mid' : fail('unknown BUCKETTIMESTAMP parameter');
}

function parseAlignment(argv: Words, rangeAt: number, isAggregated: boolean): Timestamp {
  const at = find(argv, 'ALIGN');
  if (at === ABSENT) return 0;
  const word = required(argv, at + 1);
  const edge = word.is('START') || word.is('-') ? 'start' : word.is('END') || word.is('+') ? 'end' : undefined;
  const alignment = timestampAt(argv, edge === undefined ? at + 1 : edge === 'start' ? rangeAt : rangeAt + 1);
  if (edge === undefined && alignment === undefined) fail('unknown ALIGN parameter');
  if (!isAggregated) fail('ALIGN parameter can only be used with AGGREGATION');
  return alignment ?? fail(`${edge} alignment can only be used with explicit ${edge} timestamp`);
}

function parseValueFilter(argv: Words): Query['values'] {
  const at = find(argv, 'FILTER_BY_VALUE');
  if (at === ABSENT) return undefined;
  if (at + 2 >= argv.length) fail('FILTER_BY_VALUE one or more arguments are missing');
  return {
    min: doubleAt(argv, at + 1) ?? fail("Couldn't parse MIN"),
    max: doubleAt(argv, at + 2) ?? fail("Couldn't parse MAX"),
  };
}

function parseTimestampFilter(argv: Words): Query['timestamps'] {
  const at = find(argv, 'FILTER_BY_TS');
  if (at === ABSENT) return undefined;
  const timestamps = new Set<Timestamp>();
  for (let i = 1; i <= MAX_FILTER_TIMESTAMPS; i++) {
    const timestamp = timestampAt(argv, at + i);
    if (timestamp === undefined) break;
    timestamps.add(timestamp);
  }
  return timestamps.size > 0 ? timestamps : fail('FILTER_BY_TS one or more arguments are missing');
}
