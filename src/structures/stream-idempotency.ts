/**
 * What makes XADD idempotent. A producer gives each message an *idempotent id* (iid), and the stream keeps an
 * *idempotency record*: the entry id that it gave to the message with that iid. A producer that missed the reply
 * retries, and gets the same entry id back instead of a duplicate entry.
 *
 * Each producer has at most `maxSize` records, and each lasts for `duration` seconds from the time in its id.
 */
import { ChurnMap, type ReadonlyChurnMap } from '../util/churn-map.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import type { Ledger } from './stream-group.ts';
import { offsetBy, type StreamId } from './stream-id.ts';

export const MAX_IDMP_DURATION = 86_400;
export const MAX_IDMP_SIZE = 10_000;

const PRODUCER_BYTES = 330;
const RECORD_BYTES = 145;
const SWEEP_INTERVAL_MS = 1000;

/** A reader may `sweep`, just as a lookup may remove an expired key. */
export interface IdempotencyView
  extends Readonly<
    Pick<IdempotencyRecords, 'size' | 'added' | 'duplicates' | 'duration' | 'maxSize' | 'find' | 'sweep'>
  > {
  readonly producers: ReadonlyChurnMap<string, ReadonlyChurnMap<string, StreamId>>;
}

export class IdempotencyRecords {
  /** By producer, then by iid, the oldest first. */
  readonly producers = new ChurnMap<string, ChurnMap<string, StreamId>>();
  size = 0;
  /** Records ever made, and duplicates ever detected. */
  added: Int64 = 0;
  duplicates: Int64 = 0;
  private sweptAt = 0;

  constructor(
    private readonly ledger: Ledger,
    public duration: number,
    public maxSize: number,
  ) {}

  find(producer: string, iid: string): StreamId | undefined {
    return this.producers.get(producer)?.get(iid);
  }

  /** Drops expired records, at most once a second, as Redis does. Expiry does not count as a write. */
  sweep(now: number): void {
    if (Math.abs(now - this.sweptAt) < SWEEP_INTERVAL_MS) return;
    this.sweptAt = now;
    this.dropOldest((id) => id.ms <= now - this.duration * 1000);
  }

  /** Changing the limits drops all records. */
  configure(duration: number, maxSize: number): void {
    if (duration === this.duration && maxSize === this.maxSize) return;
    this.duration = duration;
    this.maxSize = maxSize;
    this.dropOldest(() => true);
    this.ledger.changes++;
  }

  record(producer: string, iid: string, id: StreamId): void {
    let records = this.producers.get(producer);
    if (records === undefined) {
      records = new ChurnMap();
      this.producers.set(producer, records);
      this.ledger.account(PRODUCER_BYTES + producer.length);
    }
    if (records.has(iid)) this.drop(records, iid);
    if (records.size >= this.maxSize) this.drop(records, records.oldestKey as string);
    records.set(iid, id);
    this.size++;
    this.added = offsetBy(this.added, 1);
    this.ledger.account(RECORD_BYTES + iid.length);
    this.ledger.changes++;
  }

  countDuplicate(): void {
    this.duplicates = offsetBy(this.duplicates, 1);
    this.ledger.changes++;
  }

  copyInto(target: IdempotencyRecords): void {
    target.configure(this.duration, this.maxSize);
    for (const [producer, records] of this.producers) {
      for (const [iid, id] of records) target.record(producer, iid, id);
    }
    target.added = this.added;
    target.duplicates = this.duplicates;
    target.sweptAt = this.sweptAt;
  }

  private dropOldest(isDue: (id: StreamId) => boolean): void {
    for (const [producer, records] of this.producers) {
      for (const [iid, id] of records) {
        if (!isDue(id)) break;
        this.drop(records, iid);
      }
      if (records.size > 0) continue;
      this.producers.delete(producer);
      this.ledger.account(-PRODUCER_BYTES - producer.length);
    }
  }

  private drop(records: ChurnMap<string, StreamId>, iid: string): void {
    records.delete(iid);
    this.size--;
    this.ledger.account(-RECORD_BYTES - iid.length);
  }
}
