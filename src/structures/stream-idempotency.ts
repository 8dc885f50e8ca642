/**
 * What makes XADD idempotent. A producer labels each message, and the stream keeps a *receipt*: the id that it gave
 * to the message with that label. A producer that missed the reply sends the message again, and gets the same id back
 * instead of a second entry.
 *
 * Each producer has at most `maxSize` receipts, and each lasts for `duration` seconds from the time in its id.
 */
import { ChurnMap } from '../util/churn-map.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import type { Ledger } from './stream-group.ts';
import { offsetBy, type StreamId } from './stream-id.ts';

export const MAX_RECEIPT_SECONDS = 86_400;
export const MAX_RECEIPTS = 10_000;

const PRODUCER_BYTES = 330;
const RECEIPT_BYTES = 145;
const SWEEP_INTERVAL_MS = 1000;

export type ReceiptsView = Readonly<Omit<Receipts, 'configure' | 'record' | 'countDuplicate'>>;

export class Receipts {
  /** By producer, then by label, the oldest first. */
  readonly producers = new ChurnMap<string, ChurnMap<string, StreamId>>();
  size = 0;
  /** Receipts ever made, and messages ever recognised by one. */
  added: Int64 = 0;
  duplicates: Int64 = 0;
  private sweptAt = 0;

  constructor(
    private readonly ledger: Ledger,
    public duration: number,
    public maxSize: number,
  ) {}

  find(producer: string, label: string): StreamId | undefined {
    return this.producers.get(producer)?.get(label);
  }

  /** Drops lapsed receipts, at most once a second, as Redis does. Time does this, so it counts as no edit. */
  sweep(now: number): void {
    if (Math.abs(now - this.sweptAt) < SWEEP_INTERVAL_MS) return;
    this.sweptAt = now;
    this.dropOldest((id) => id.ms <= now - this.duration * 1000);
  }

  /** New limits start from no receipts. */
  configure(duration: number, maxSize: number): void {
    if (duration === this.duration && maxSize === this.maxSize) return;
    this.duration = duration;
    this.maxSize = maxSize;
    this.dropOldest(() => true);
    this.ledger.changes++;
  }

  record(producer: string, label: string, id: StreamId): void {
    let receipts = this.producers.get(producer);
    if (receipts === undefined) {
      receipts = new ChurnMap();
      this.producers.set(producer, receipts);
      this.ledger.account(PRODUCER_BYTES + producer.length);
    }
    if (receipts.has(label)) this.drop(receipts, label);
    if (receipts.size >= this.maxSize) this.drop(receipts, receipts.oldestKey as string);
    receipts.set(label, id);
    this.size++;
    this.added = offsetBy(this.added, 1);
    this.ledger.account(RECEIPT_BYTES + label.length);
    this.ledger.changes++;
  }

  countDuplicate(): void {
    this.duplicates = offsetBy(this.duplicates, 1);
    this.ledger.changes++;
  }

  copyInto(target: Receipts): void {
    target.configure(this.duration, this.maxSize);
    for (const [producer, receipts] of this.producers) {
      for (const [label, id] of receipts) target.record(producer, label, id);
    }
    target.added = this.added;
    target.duplicates = this.duplicates;
    target.sweptAt = this.sweptAt;
  }

  private dropOldest(isDue: (id: StreamId) => boolean): void {
    for (const [producer, receipts] of this.producers) {
      for (const [label, id] of receipts) {
        if (!isDue(id)) break;
        this.drop(receipts, label);
      }
      if (receipts.size > 0) continue;
      this.producers.delete(producer);
      this.ledger.account(-PRODUCER_BYTES - producer.length);
    }
  }

  private drop(receipts: ChurnMap<string, StreamId>, label: string): void {
    receipts.delete(label);
    this.size--;
    this.ledger.account(-RECEIPT_BYTES - label.length);
  }
}
