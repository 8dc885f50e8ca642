/** The shapes in which samples and labels are sent. */
import type { Reply } from '../../../protocol/reply.ts';
import type { Database } from '../../../store/database.ts';
import { latestSample } from '../compaction.ts';
import type { Query, RowVisitor, Source } from '../query.ts';
import type { SeriesView } from '../time-series.ts';

/** From here on every double is a whole number, and a last digit of 0 may be one that does not count. */
const LEAST_COARSE = 2 ** 52;

export function sourceFor(db: Database, series: SeriesView, wantsLatest: boolean): Source {
  return { series, latest: wantsLatest ? latestSample(db, series) : undefined };
}

/** Writes the rows that `run` visits and counts. */
export function writeRows(reply: Reply, { aggregation }: Query, run: (visit: RowVisitor) => number): void {
  const width = aggregation?.aggregators.length ?? 1;
  reply.counted('array', () =>
    run((timestamp, values, at) => {
      reply.array(1 + width);
      reply.integer(timestamp);
      for (let i = 0; i < width; i++) writeValue(reply, values[at + i]);
    }),
  );
}

export function writeNewest(reply: Reply, { series: { samples }, latest }: Source): void {
  const isEmpty = latest === undefined && samples.count === 0;
  reply.array(isEmpty ? 0 : 2);
  if (isEmpty) return;
  reply.integer(latest?.timestamp ?? samples.head.last);
  writeValue(reply, latest?.value ?? samples.head.lastValue);
}

export function writeLabels(reply: Reply, labels: readonly (readonly [string, string | undefined])[]): void {
  writeKeyedHeader(reply, labels.length);
  for (const [name, value] of labels) {
    writeEntryHeader(reply, name, 1, false);
    reply.bulk(value);
  }
}

/** Starts what RESP3 has as a map, and RESP2 as an array of arrays that each start with their key. */
export function writeKeyedHeader(reply: Reply, count: number): void {
  if (reply.protocol === 2) reply.array(count);
  else reply.map(count);
}

/** Starts one entry of that, with so many fields after the key. */
export function writeEntryHeader(reply: Reply, key: string, fieldCount: number, isList = true): void {
  if (reply.protocol === 2) reply.array(1 + fieldCount);
  reply.bulk(key);
  if (reply.protocol === 3 && isList) reply.array(fieldCount);
}

function writeValue(reply: Reply, value: number): void {
  if (reply.protocol === 3) reply.double(value);
  else reply.status(formatValue(value));
}

/** RESP2 has scientific notation below 1, and wherever the digits that count end before the point. */
function formatValue(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude >= 1 && magnitude < LEAST_COARSE) return String(value);
  if (magnitude >= LEAST_COARSE && /^\d*[1-9]$/.test(String(magnitude))) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return value.toExponential().replace(/e\+?/, 'E');
}
