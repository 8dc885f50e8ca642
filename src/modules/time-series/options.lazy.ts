/** The directives of RedisTimeSeries. Most are the defaults of a new series. */
import { checked, integer, type Kind, oneOf, refuse } from '../../config/kinds.ts';
import { inert, option } from '../../config/option.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { quote } from '../../util/bytes/split-words.ts';
import { formatFixed, parseDouble } from '../../util/numbers/double.ts';
import {
  CHUNK_SIZE_RULE,
  DEFAULT_CHUNK_SIZE,
  DUPLICATE_POLICIES,
  ENCODINGS,
  isChunkSize,
  MAX_CHUNK_SIZE,
  MIN_CHUNK_SIZE,
} from './policy.ts';
import { type Aggregator, aggregatorNamed } from './summary.ts';

/** A compaction that every series gets which TS.ADD, TS.INCRBY or TS.DECRBY creates. */
export interface DefaultRule {
  readonly aggregator: Aggregator;
  readonly duration: number;
  readonly retention: number;
  readonly alignment: number;
}

/** The longest first. */
const UNITS: Readonly<Record<string, number>> = { d: 86_400_000, h: 3_600_000, M: 60_000, s: 1000, m: 1 };

const compactionPolicy: Kind<readonly DefaultRule[]> = {
  initial: [],
  parse: (text) => piecesOf(text, ';').map((rule) => parseRule(rule) ?? refuse(`Invalid compaction policy: ${text}`)),
  format: (rules) => rules.map(formatRule).join(';'),
  lines: (rules) => [quote(compactionPolicy.format(rules))],
};

const valueDifference: Kind<number> = {
  initial: 0,
  parse(text) {
    const complaint = 'Invalid value for `ts-ignore-max-val-diff`';
    const value = parseDouble(Slice.from(text)) ?? refuse(complaint);
    if (value >= 0 && value < Infinity) return value;
    return refuse(`${complaint}. Value must be in the range [0.000000 .. ${formatFixed(Number.MAX_VALUE, 6)}]`);
  },
  format: (value) => formatFixed(value, 6),
  lines: (value) => [String(value)],
};

export const OPTIONS = {
  'ts-retention-policy': option(integer(0), 'How many milliseconds of samples a new time series keeps. 0 keeps all.'),
  'ts-duplicate-policy': option(
    choice('duplicate policy', DUPLICATE_POLICIES),
    'What a new time series does with a second sample at one timestamp.',
  ),
  'ts-chunk-size-bytes': option(
    checked(integer(DEFAULT_CHUNK_SIZE, MIN_CHUNK_SIZE, MAX_CHUNK_SIZE), isChunkSize, CHUNK_SIZE_RULE),
    'The size of the chunks of a new time series.',
  ),
  'ts-ignore-max-time-diff': option(integer(0), 'The first default of IGNORE for a new time series.'),
  'ts-ignore-max-val-diff': option(valueDifference, 'The second default of IGNORE for a new time series.'),
  'ts-compaction-policy': option(
    compactionPolicy,
    'Compactions for each series that a first sample creates, such as max:1M:1d;avg:1h:30d.',
  ),
  'ts-encoding': option(choice('encoding', ENCODINGS), 'The encoding of the series that ts-compaction-policy creates.'),
  'ts-num-threads': inert(integer(3, 1, 16)),
  'ts-libmr-protocol': inert(oneOf('INTERNAL', ['GEARS', 'INTERNAL'])),
};

/** The first is the default. */
function choice<T extends string>(what: string, choices: readonly T[]): Kind<T> {
  const parse = (text: string): T =>
    choices.find((each) => each === text.toLowerCase()) ?? refuse(`Invalid ${what}: ${text}`);
  return { initial: choices[0], parse, format: String };
}

function piecesOf(text: string, separator: string): string[] {
  return text.split(separator).filter((piece) => piece !== '');
}

/** `aggregator:duration:retention[:alignment]` */
function parseRule(text: string): DefaultRule | undefined {
  const [name = '', ...pieces] = piecesOf(text, ':');
  const aggregator = aggregatorNamed(name);
  const times = pieces.map(parseTime);
  const [duration, retention, alignment = 0] = times;
  const isValid = times.length >= 2 && times.length <= 3 && times.every(Number.isSafeInteger) && duration > 0;
  return isValid && aggregator !== undefined ? { aggregator, duration, retention, alignment } : undefined;
}

function parseTime(text: string): number {
  const [, digits, unit] = /^(\d+)([dhMsm]?)$/.exec(text) ?? [];
  return Number(digits) === 0 ? 0 : Number(digits) * UNITS[unit];
}

function formatRule({ aggregator, duration, retention, alignment }: DefaultRule): string {
  return [aggregator, ...[duration, retention, ...(alignment > 0 ? [alignment] : [])].map(formatTime)].join(':');
}

function formatTime(milliseconds: number): string {
  const unit = Object.keys(UNITS).find((each) => milliseconds % UNITS[each] === 0) as string;
  return `${milliseconds / UNITS[unit]}${unit}`;
}
