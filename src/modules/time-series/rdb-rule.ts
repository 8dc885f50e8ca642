/** A compaction rule in an RDB file. Of the open bucket's summary, only what the rule's aggregator needs is stored. */
import { check } from '../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../rdb/module-format.ts';
import type { Rule } from './compaction.ts';
import { AGGREGATORS, type Aggregator, Area, Summary } from './summary.ts';
import { bucketAt, type Span, type Timestamp } from './timestamp.ts';

/** The encoding versions in which the form changed. */
export const Since = { duplicatePolicy: 3, overflow: 4, alignment: 6, bareValue: 7, ignore: 8, nan: 9 } as const;

const NO_BUCKET = -1;
const NO_SPAN: Span = { start: 0, end: 0 };

export function saveRule(writer: ModuleWriter, { destinationKey, duration, alignment, aggregator, open }: Rule): void {
  const summary = open?.summary ?? new Summary();
  writer.string(destinationKey);
  writer.unsigned(duration);
  writer.unsigned(alignment);
  writer.unsigned(AGGREGATORS.indexOf(aggregator) + 1);
  writer.signed(open?.span.start ?? NO_BUCKET);
  writer.unsigned(Number(summary.feeds(aggregator)));
  saveSummary(writer, aggregator, summary);
}

export function loadRule(reader: ModuleReader): Rule {
  const destinationKey = reader.string().toString();
  const duration = loadTimestamp(reader);
  const alignment = reader.version >= Since.alignment ? loadTimestamp(reader) : 0;
  const aggregator: Aggregator | undefined = AGGREGATORS[reader.unsigned() - 1];
  check(aggregator !== undefined && duration > 0, 'a compaction rule is malformed');
  const start = reader.signed();
  const isFed = reader.version < Since.nan || reader.unsigned() !== 0;
  const summary = loadSummary(reader, aggregator, isFed);
  const open = start < 0 ? undefined : { span: bucketAt(start, { duration, alignment }), summary };
  return { destinationKey, duration, alignment, aggregator, open };
}

export function loadTimestamp(reader: ModuleReader): Timestamp {
  const timestamp = reader.signed();
  check(timestamp >= 0, 'a timestamp is out of range');
  return timestamp;
}

function saveSummary(writer: ModuleWriter, aggregator: Aggregator, summary: Summary): void {
  const { count, sum } = summary;
  if (aggregator === 'twa') {
    saveArea(writer, summary.area ?? new Area(NO_SPAN, undefined));
  } else if (isExtreme(aggregator)) {
    writer.double(summary.max);
    writer.double(summary.min);
  } else if (isSpread(aggregator)) {
    writer.double(sum);
    writer.double(summary.sumOfSquares);
    writer.unsigned(count);
  } else if (aggregator === 'avg') {
    writer.double(Number.isFinite(sum) ? sum : summary.mean);
    writer.double(count);
    writer.unsigned(Number(!Number.isFinite(sum)));
  } else {
    writer.double(summary.result(aggregator));
    if (aggregator === 'first') writer.unsigned(Number(count === 0));
  }
}

function loadSummary(reader: ModuleReader, aggregator: Aggregator, isFed: boolean): Summary {
  const { version } = reader;
  const summary = new Summary(aggregator === 'twa' ? loadArea(reader) : undefined);
  // Where the count is not stored, all that matters is whether it is zero.
  summary.count = summary.area?.count ?? Number(isFed);
  if (isExtreme(aggregator)) {
    summary.max = reader.double();
    summary.min = reader.double();
    if (version < Since.alignment) reader.string();
  } else if (isSpread(aggregator)) {
    summary.sum = reader.double();
    summary.sumOfSquares = reader.double();
    summary.count = reader.unsigned();
  } else if (aggregator === 'avg') {
    summary.mean = reader.double();
    summary.count = reader.double();
    summary.sum = version >= Since.overflow && reader.unsigned() !== 0 ? Infinity : summary.mean;
  } else if (aggregator !== 'twa') {
    const field = aggregator === 'countall' ? 'count' : aggregator === 'countnan' ? 'nanCount' : aggregator;
    summary[field] = reader.double();
    const hasFlag = version >= Since.duplicatePolicy && (aggregator === 'first' || version < Since.bareValue);
    if (hasFlag && reader.unsigned() !== 0 && aggregator === 'first') summary.count = 0;
  }
  return summary;
}

function saveArea(writer: ModuleWriter, { total, previous, span, from, to, count }: Area): void {
  writer.double(total);
  writer.unsigned(previous?.timestamp ?? 0);
  writer.double(previous?.value ?? 0);
  const startsAtEdge = previous !== undefined && (count === 0 || from === span.start);
  // The last field says that time runs backwards, which it never does in a rule.
  for (const field of [span.start, span.end, from, to, Number(!startsAtEdge), count, 0]) writer.unsigned(field);
}

function loadArea(reader: ModuleReader): Area {
  const total = reader.double();
  const previous = { timestamp: reader.unsigned64(), value: reader.double() };
  const span = { start: reader.unsigned64(), end: reader.unsigned64() };
  const [from, to] = [reader.unsigned64(), reader.unsigned64()];
  const [isFirstBucket, count] = [reader.unsigned() !== 0, reader.unsigned(), reader.unsigned()] as const;
  return Object.assign(new Area(span, isFirstBucket && count === 0 ? undefined : previous), { total, from, to, count });
}

function isExtreme(aggregator: Aggregator): aggregator is 'min' | 'max' | 'range' {
  return aggregator === 'min' || aggregator === 'max' || aggregator === 'range';
}

function isSpread(aggregator: Aggregator): aggregator is 'std.p' | 'std.s' | 'var.p' | 'var.s' {
  return aggregator.includes('.');
}
