/**
 * A time series' plain form: `{ samples: [[timestamp, value], ...], labels }`, and whatever else differs from the
 * defaults of TS.CREATE. A timestamp past 2^53 is a bigint.
 */
import {
  asBytes,
  asInteger,
  asItems,
  asNumber,
  asPairs,
  asRecord,
  checkPlain,
  type Plain,
  plainBytes,
  plainPairs,
} from '../../store/plain.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { type Rule, resumedRule } from './compaction.ts';
import { isValidLabel, type Label, MAX_LABEL_BYTES } from './labels.ts';
import { DEFAULT_CHUNK_SIZE, DUPLICATE_POLICIES, ENCODINGS, isChunkSize, type Policy } from './policy.ts';
import { AGGREGATORS } from './summary.ts';
import { emptyTimeline, type Parts, type SeriesView } from './time-series.ts';
import type { Timeline } from './timeline.ts';
import { fromBigInt, type Timestamp } from './timestamp.ts';

const DEFAULTS = {
  retention: 0,
  chunkSize: DEFAULT_CHUNK_SIZE,
  encoding: 'compressed',
  duplicatePolicy: 'block',
  ignoreMaxTimeDiff: 0,
  ignoreMaxValDiff: 0,
} as const;

const SETTINGS = Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[];

export function seriesToPlain(series: SeriesView): Plain {
  const { policy, sourceKey, rules } = series;
  const samples: Plain[] = [];
  series.samples.forEach(series.oldest, (timestamp, value) => void samples.push([timestamp, value]));
  const settings = { ...policy, encoding: series.chunkEncoding, duplicatePolicy: policy.duplicatePolicy ?? null };
  const unusual = SETTINGS.filter((name) => settings[name] !== DEFAULTS[name]);
  return {
    samples,
    labels: plainPairs(series.labels.map(([name, value]) => [plainBytes(name), plainBytes(value)])),
    ...Object.fromEntries(unusual.map((name) => [name, settings[name]])),
    ...(sourceKey !== undefined && { sourceKey: plainBytes(sourceKey) }),
    ...(rules.length > 0 && { rules: rules.map(ruleToPlain) }),
  };
}

export function seriesFromPlain(plain: unknown): Parts {
  const given = asRecord(plain, 'a time series', ['samples', 'labels', 'sourceKey', 'rules', ...SETTINGS]);
  const { samples = [], labels = {}, rules = [], sourceKey, encoding, ...settings } = { ...DEFAULTS, ...given };
  const policy = policyFromPlain(settings);
  const timeline = emptyTimeline(asChoice(encoding, 'encoding', ENCODINGS), policy.chunkSize);
  for (const sample of asItems(samples, 'samples')) {
    const [time, value, ...rest] = asItems(sample, 'a sample');
    checkPlain(typeof value === 'number' && rest.length === 0, 'a sample', 'a timestamp and a number');
    const timestamp = asTimestamp(time, 'a timestamp');
    checkPlain(timeline.count === 0 || timestamp > timeline.head.last, 'samples', 'in order of time, none twice');
    timeline.append(timestamp, value, policy.chunkSize, 0);
  }
  return {
    policy,
    timeline,
    labels: asPairs(labels, 'labels').map(labelFromPlain),
    sourceKey: sourceKey === undefined ? undefined : asBytes(sourceKey, 'sourceKey').toString(),
    rules: asItems(rules, 'rules').map((rule) => ruleFromPlain(rule, timeline)),
  };
}

function policyFromPlain(plain: Readonly<Record<keyof Policy, unknown>>): Policy {
  const chunkSize = asInteger(plain.chunkSize, 'chunkSize');
  checkPlain(isChunkSize(chunkSize), 'chunkSize', 'a multiple of 8 from 48 to 1048576');
  const { duplicatePolicy } = plain;
  return {
    retention: asTimestamp(plain.retention, 'retention'),
    chunkSize,
    duplicatePolicy:
      duplicatePolicy === null ? undefined : asChoice(duplicatePolicy, 'duplicatePolicy', DUPLICATE_POLICIES),
    ignoreMaxTimeDiff: asTimestamp(plain.ignoreMaxTimeDiff, 'ignoreMaxTimeDiff'),
    ignoreMaxValDiff: asNumber(plain.ignoreMaxValDiff, 'ignoreMaxValDiff'),
  };
}

function labelFromPlain(pair: [unknown, unknown]): Label {
  const [name, value] = pair.map((text) => asBytes(text, 'a label'));
  checkPlain(Math.max(name.length, value.length) <= MAX_LABEL_BYTES, 'a label', 'no longer than 16 MB');
  const label: Label = [name.toString(), value.toString()];
  checkPlain(isValidLabel(label), 'a label', 'a name and a value, not empty, with no comma or bracket in the value');
  return label;
}

function ruleToPlain({ destinationKey, aggregator, duration, alignment }: Rule): Plain {
  return { destinationKey: plainBytes(destinationKey), aggregator, duration, alignment };
}

/** The open bucket is not part of the form. It is summarised again from the samples. */
function ruleFromPlain(plain: unknown, timeline: Timeline): Rule {
  const rule = asRecord(plain, 'a rule', ['destinationKey', 'aggregator', 'duration', 'alignment']);
  const duration = asTimestamp(rule.duration, 'duration');
  checkPlain(duration > 0, 'duration', 'above zero');
  return resumedRule(timeline, {
    destinationKey: asBytes(rule.destinationKey, 'destinationKey').toString(),
    aggregator: asChoice(rule.aggregator, 'aggregator', AGGREGATORS),
    duration,
    alignment: asTimestamp(rule.alignment ?? 0, 'alignment'),
    open: undefined,
  });
}

function asTimestamp(plain: unknown, what: string): Timestamp {
  return typeof plain === 'bigint' && plain >= 0 && plain <= INT64_MAX ? fromBigInt(plain) : asInteger(plain, what);
}

function asChoice<T extends string>(plain: unknown, what: string, choices: readonly T[]): T {
  checkPlain(choices.includes(plain as T), what, `one of ${choices.join(', ')}`);
  return plain as T;
}
