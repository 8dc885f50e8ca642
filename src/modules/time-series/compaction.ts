/**
 * Compaction, or downsampling: a rule sums up each bucket of a *source* series as one sample of a *destination*.
 *
 * The rule keeps a summary of the newest bucket, which is *open*. The first sample beyond it closes it, and only then
 * does the destination hear of it; LATEST reads the open bucket early. A late sample or a deletion makes the rule
 * summarise the buckets that it touched again, from the source's samples.
 *
 * The two series name each other by key. Either key may expire or be overwritten without the other's knowing, so a
 * link counts only while both ends agree, and a stale one is dropped by the next write that meets it.
 */
import type { Database } from '../../store/database.ts';
import type { Announcements } from '../../store/events.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Sample } from './samples.ts';
import { type Aggregator, Area, Summary } from './summary.ts';
import { type SeriesView, TimeSeries } from './time-series.ts';
import type { TimelineView } from './timeline.ts';
import { bucketAt, earlier, type Grid, later, minus, type Span, type Timestamp } from './timestamp.ts';

export interface Rule extends Grid {
  readonly destinationKey: string;
  readonly aggregator: Aggregator;
  /** Undefined until a sample comes. */
  open: { readonly span: Span; readonly summary: Summary } | undefined;
}

type Retained = Pick<SeriesView, 'samples' | 'oldest'>;

const QUIETLY: Announcements = [];

export function sourceOf(db: Database, { key, sourceKey }: SeriesView): SeriesView | undefined {
  const source = sourceKey === undefined || sourceKey === key ? undefined : seriesAt(db, sourceKey);
  return source && ruleFor(source, key) && source;
}

export function liveRules<R extends Readonly<Rule>>(db: Database, series: { key: string; rules: readonly R[] }): R[] {
  return series.rules.filter((rule) => isLive(db, series.key, rule));
}

/** What the open bucket of a destination's rule would give, if it were closed now. */
export function latestSample(db: Database, destination: SeriesView): Sample | undefined {
  const source = sourceOf(db, destination);
  const rule = source && ruleFor(source, destination.key);
  return rule?.open && { timestamp: rule.open.span.start, value: rule.open.summary.result(rule.aggregator) };
}

/** The source has a new newest sample. */
export function compactAppended(db: Database, source: TimeSeries, timestamp: Timestamp, value: number): void {
  for (const rule of source.rules) {
    if (rule.open === undefined || timestamp >= rule.open.span.end) {
      // A rule shows only when a bucket closes, so that is soon enough to learn that it is stale.
      if (!isLive(db, source.key, rule)) dropStaleRules(db, source);
      else openNext(db, rule, { timestamp, value });
    }
    rule.open?.summary.add(timestamp, value);
  }
}

/** A sample of the source came late, or changed. */
export function compactUpserted(db: Database, source: TimeSeries, timestamp: Timestamp): void {
  dropStaleRules(db, source);
  for (const rule of source.rules) {
    const span = bucketAt(timestamp, rule);
    const summary = summarise(source, rule, span);
    if (span.end > source.samples.head.last) rule.open = { span, summary };
    else publish(db, rule, span, summary, QUIETLY);
  }
}

/** The source has lost its samples in a range. `newest` is where it ended before. */
export function compactDeleted(
  db: Database,
  source: TimeSeries,
  range: [Timestamp, Timestamp],
  newest: Timestamp,
): void {
  const [from, to] = range;
  dropStaleRules(db, source);
  for (const rule of from > to ? [] : source.rules) {
    const open = bucketAt(newest, rule);
    if (from < open.start) {
      const first = bucketAt(from, rule);
      const last = bucketAt(earlier(to, open.start), rule);
      // A bucket at an edge of the range may keep samples. Those between the edges have none.
      const keepsFirst = publish(db, rule, first, summarise(source, rule, first), QUIETLY);
      const keepsLast = to >= open.start || publish(db, rule, last, summarise(source, rule, last), QUIETLY);
      const end = keepsLast ? bucketAt(minus(last.start, 1), rule).start : last.start;
      const start = keepsFirst ? first.end : first.start;
      edit(db, rule.destinationKey, QUIETLY, (destination) => destination.delete(start, end));
    }
    if (to >= open.start && !reopen(source, rule, open)) {
      // The open bucket is gone, so the one before is taken back from the destination.
      const start = edit(db, rule.destinationKey, QUIETLY, (destination) => {
        const last = destination.samples.nearest(0, minus(newest, 1), 'newest', false)?.timestamp;
        if (last !== undefined) destination.delete(last, last);
        return last;
      });
      reopen(source, rule, bucketAt(start ?? 0, rule));
    }
  }
}

/** Tells the series at the other ends of its links that this one has a new key. */
export function followRename(db: Database, { key, sourceKey, rules }: TimeSeries, oldKey: string): void {
  const source = sourceKey === undefined ? undefined : seriesAt(db, sourceKey);
  if (source !== undefined && ruleFor(source, oldKey)) {
    const renamed = (rule: Rule): Rule => (rule.destinationKey === oldKey ? { ...rule, destinationKey: key } : rule);
    edit(db, source.key, QUIETLY, (series) => {
      series.link(series.sourceKey, series.rules.filter((rule) => rule.destinationKey !== key).map(renamed));
    });
  }
  for (const { destinationKey } of rules.filter((rule) => isLive(db, oldKey, rule))) {
    edit(db, destinationKey, QUIETLY, (series) => series.link(key, series.rules));
  }
}

/** Opens the bucket of the newest sample, as if the rule had seen all that came before. */
export function resumedRule(samples: TimelineView, rule: Rule): Rule {
  reopen({ samples, oldest: 0 }, rule, bucketAt(samples.head.last, rule));
  return rule;
}

function openNext(db: Database, rule: Rule, next: Sample): void {
  const closed = rule.open?.summary;
  if (rule.open !== undefined) {
    closed?.area?.close(next);
    if (closed?.feeds(rule.aggregator)) publish(db, rule, rule.open.span, closed, 'ts.add:dest');
  }
  const span = bucketAt(next.timestamp, rule);
  const previous = closed?.count ? closed.area?.previous : undefined;
  rule.open = { span, summary: new Summary(rule.aggregator === 'twa' ? new Area(span, previous) : undefined) };
}

/** Makes the bucket the open one, if it has samples. */
function reopen(source: Retained, rule: Rule, span: Span): boolean {
  const summary = summarise(source, rule, span);
  rule.open = summary.feeds('countall') ? { span, summary } : undefined;
  return rule.open !== undefined;
}

function summarise({ samples, oldest }: Retained, { aggregator }: Rule, span: Span): Summary {
  const area =
    aggregator === 'twa' ? new Area(span, samples.nearest(oldest, minus(span.start, 1), 'newest')) : undefined;
  const summary = new Summary(area);
  for (const batch of samples.batches(later(span.start, oldest), minus(span.end, 1))) {
    summary.addRun(batch, batch.start, batch.end);
  }
  area?.close(samples.nearest(span.end, samples.head.last, 'oldest'));
  return summary;
}

/** Says whether the bucket had anything to tell. */
function publish(db: Database, rule: Rule, { start }: Span, summary: Summary, events: Announcements): boolean {
  if (!summary.feeds(rule.aggregator)) return false;
  const value = summary.result(rule.aggregator);
  edit(db, rule.destinationKey, events, (destination) => destination.put(start, value, () => value));
  return true;
}

function dropStaleRules(db: Database, source: TimeSeries): void {
  const live = liveRules(db, source);
  if (live.length < source.rules.length) source.link(source.sourceKey, live);
}

function isLive(db: Database, sourceKey: string, { destinationKey }: Readonly<Rule>): boolean {
  return destinationKey !== sourceKey && seriesAt(db, destinationKey)?.sourceKey === sourceKey;
}

function ruleFor({ rules }: SeriesView, destinationKey: string): Readonly<Rule> | undefined {
  return rules.find((rule) => rule.destinationKey === destinationKey);
}

function seriesAt(db: Database, key: string): SeriesView | undefined {
  const value = db.lookup(Slice.from(key), 'silent')?.value;
  return value instanceof TimeSeries ? value : undefined;
}

function edit<R>(db: Database, key: string, events: Announcements, change: (series: TimeSeries) => R): R | undefined {
  return db.update(Slice.from(key), TimeSeries, events, change);
}
