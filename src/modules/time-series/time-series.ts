/** The value type: a time series at a key, with its policy, its labels and its links to other series. */
import { ModuleValue, type TaggedForm } from '../../rdb/module-value.ts';
import type { Database } from '../../store/database.ts';
import type { Digest } from '../../store/digest.ts';
import type { Keyspace } from '../../store/keyspace.ts';
import type { Plain } from '../../store/plain.ts';
import type { Resources, ValueView } from '../../store/value.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { formatDouble } from '../../util/numbers/double.ts';
import { PlainChunk } from './chunk.ts';
import { followRename, type Rule } from './compaction.ts';
import { GorillaChunk } from './gorilla-chunk.ts';
import { type Label, LabelIndex } from './labels.ts';
import { seriesFromPlain, seriesToPlain } from './plain.ts';
import type { Encoding, Policy } from './policy.ts';
import { loadSeries, saveSeries } from './rdb.ts';
import { Timeline, type TimelineView } from './timeline.ts';
import { minus, type Timestamp } from './timestamp.ts';

/** What the objects take on the JavaScript heap. A label's share includes its place in the index. */
const SERIES_BYTES = 400;
const LABEL_BYTES = 300;
const RULE_BYTES = 400;
const CHUNK_BYTES = 400;

/** All that a series is made of. */
export interface Parts {
  readonly policy: Policy;
  readonly labels: readonly Label[];
  readonly timeline: Timeline;
  readonly sourceKey?: string | undefined;
  readonly rules?: readonly Rule[];
}

export interface SeriesView extends ValueView {
  /** Keys are byte strings here. */
  readonly key: string;
  readonly policy: Policy;
  readonly labels: readonly Label[];
  readonly samples: TimelineView;
  readonly chunkEncoding: Encoding;
  /** The links may be stale: see compaction.ts. */
  readonly sourceKey: string | undefined;
  readonly rules: readonly Readonly<Rule>[];
  /** Samples before this are past their retention. */
  readonly oldest: Timestamp;
}

export function emptyTimeline(encoding: Encoding, chunkSize: number): Timeline {
  return new Timeline([encoding === 'compressed' ? new GorillaChunk(chunkSize) : new PlainChunk(chunkSize)]);
}

export class TimeSeries extends ModuleValue {
  static readonly typeName = 'TSDB-TYPE';
  static readonly rdb: TaggedForm<TimeSeries> = {
    version: 9,
    oldestVersion: 2,
    save: (writer, series) => saveSeries(writer, series),
    load: (reader, resources) => new TimeSeries(resources, loadSeries(reader)),
  };

  declare readonly view: SeriesView;
  key = '';
  policy: Policy;
  labels: readonly Label[];
  sourceKey: string | undefined;
  rules: readonly Rule[];
  private readonly timeline: Timeline;
  private labelIndex: LabelIndex | undefined = undefined;
  /** What all but the samples take. */
  private overhead = 0;

  constructor(resources: Resources, { policy, labels, timeline, sourceKey, rules = [] }: Parts) {
    super(resources);
    this.policy = policy;
    this.labels = labels;
    this.timeline = timeline;
    this.sourceKey = sourceKey;
    this.rules = rules;
    this.measure();
  }

  static fromPlain(resources: Resources, plain: unknown): TimeSeries {
    return new TimeSeries(resources, seriesFromPlain(plain));
  }

  get samples(): TimelineView {
    return this.timeline;
  }

  get chunkEncoding(): Encoding {
    return this.timeline.head instanceof GorillaChunk ? 'compressed' : 'uncompressed';
  }

  get oldest(): Timestamp {
    const { retention } = this.policy;
    const { last } = this.timeline.head;
    return retention !== 0 && last > retention ? minus(last, retention) : 0;
  }

  get memoryUsage(): number {
    return this.overhead + this.timeline.memoryUsage;
  }

  override get heapBytes(): number {
    return this.overhead + this.timeline.chunkCount * CHUNK_BYTES;
  }

  /** Whether a sample at this time would be the newest. */
  endsBefore(timestamp: Timestamp): boolean {
    return timestamp > this.timeline.head.last || this.timeline.count === 0;
  }

  /** Stores a sample. If there is one at that time, `merge` gives the value to keep, or throws. */
  put(timestamp: Timestamp, value: number, merge: (old: number, value: number) => number): void {
    const { timeline, memoryUsage } = this;
    if (this.endsBefore(timestamp)) timeline.append(timestamp, value, this.policy.chunkSize, this.oldest);
    else timeline.upsert(timestamp, value, this.policy.chunkSize, merge);
    this.changes++;
    if (this.memoryUsage !== memoryUsage) this.account(this.memoryUsage);
  }

  delete(from: Timestamp, to: Timestamp): number {
    const deleted = this.timeline.delete(from, to);
    this.changes++;
    this.account(this.memoryUsage);
    return deleted;
  }

  alter(policy: Policy, labels: readonly Label[]): void {
    this.labelIndex?.remove(this);
    this.policy = policy;
    this.labels = labels;
    this.labelIndex?.add(this);
    this.changes++;
    this.measure();
  }

  link(sourceKey: string | undefined, rules: readonly Rule[]): void {
    this.sourceKey = sourceKey;
    this.rules = rules;
    this.changes++;
    this.measure();
  }

  override onPlaced(table: Keyspace, key: Slice): void {
    this.key = key.toString();
    this.labelIndex = table.secondaryIndex(LabelIndex);
    this.labelIndex.add(this);
    this.measure();
  }

  override onRemoved(): void {
    this.labelIndex?.remove(this);
    this.labelIndex = undefined;
  }

  override onRenamed(db: Database, oldKey: Slice): void {
    followRename(db, this, oldKey.toString());
  }

  /** A copy takes no part in the original's compactions. */
  clone(): TimeSeries {
    const { policy, labels } = this;
    return new TimeSeries(this.resources, { policy, labels, timeline: new Timeline(this.timeline.frozenChunks()) });
  }

  digest(digest: Digest): void {
    for (const text of this.labels.flat()) digest.append(text);
    this.timeline.forEach(this.oldest, (timestamp, value) => void digest.append(`${timestamp} ${formatDouble(value)}`));
  }

  toPlain(): Plain {
    return seriesToPlain(this);
  }

  private measure(): void {
    this.overhead = SERIES_BYTES + this.key.length + (this.sourceKey?.length ?? 0);
    for (const [name, value] of this.labels) this.overhead += LABEL_BYTES + 2 * (name.length + value.length);
    for (const { destinationKey } of this.rules) this.overhead += RULE_BYTES + destinationKey.length;
    this.account(this.memoryUsage);
  }
}
