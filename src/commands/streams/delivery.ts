import type { Call } from '../../engine/call.ts';
import { Stream } from '../../store/values/stream.ts';
import type { Consumer, ConsumerGroup, PendingEntry } from '../../structures/stream-group.ts';
import type { StreamId } from '../../structures/stream-id.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { addInt64, type Int64 } from '../../util/numbers/int64.ts';

/**
 * The changes that one command makes to one consumer and its PEL.
 *
 * What a consumer is given depends on the time, so such a command is never propagated verbatim. Each step is
 * propagated as a command that forces the same outcome.
 */
export class Delivery {
  readonly now: number;
  readonly consumer: Consumer;
  readonly isNewConsumer: boolean;
  /** Whether a claim was propagated. Replaying one also moves the group up to its LASTID. */
  hasPropagatedClaim = false;
  /** Replaying the claim of an entry that it was given also creates the consumer. */
  private hasGiven = false;

  private constructor(
    readonly call: Call,
    private readonly key: Slice,
    readonly stream: Stream,
    readonly group: ConsumerGroup,
    name: string,
  ) {
    const known = group.consumers.get(name);
    this.now = call.engine.store.now;
    this.isNewConsumer = known === undefined;
    this.consumer = known ?? group.addConsumer(name, this.now);
    this.consumer.seenAt = this.now;
  }

  /** Runs `work` for the consumer, which is created if need be. The group must exist. */
  static open(call: Call, key: Slice, group: string, consumer: string, work: (delivery: Delivery) => void): void {
    const events: string[] = [];
    call.propagateNothing();
    call.db.updateAside(key, Stream, events, (stream) => {
      const delivery = new Delivery(call, key, stream, stream.editGroup(group) as ConsumerGroup, consumer);
      if (delivery.isNewConsumer) events.push('xgroup-createconsumer');
      work(delivery);
    });
  }

  /** Makes the entry pending for the consumer. */
  give(id: StreamId, deliveries: Int64, deliveredAt: number = this.now): void {
    this.consumer.activeAt = this.now;
    this.hasGiven = true;
    this.propagateClaim(this.group.assign(id, this.consumer, deliveredAt, deliveries), this.consumer);
  }

  /** Forgets a pending entry that is no longer in the stream. */
  discard(entry: PendingEntry): void {
    this.group.acknowledge(entry.id);
    if (entry.owner === undefined) this.call.propagateAs('XACK', this.key, this.group.name, entry.id.toString());
    else this.propagateClaim(entry, entry.owner);
  }

  propagateLastId(): void {
    if (!this.call.engine.propagation.isActive) return;
    const { name, lastId, entriesRead } = this.group;
    this.call.propagateAs('XGROUP', 'SETID', this.key, name, lastId.toString(), 'ENTRIESREAD', entriesRead ?? -1);
  }

  propagateNewConsumer(): void {
    if (!this.isNewConsumer || this.hasGiven) return;
    this.call.propagateAs('XGROUP', 'CREATECONSUMER', this.key, this.group.name, this.consumer.name);
  }

  private propagateClaim({ id, deliveredAt, deliveries }: PendingEntry, owner: Consumer): void {
    const { call, key, group } = this;
    this.hasPropagatedClaim = true;
    if (!call.engine.propagation.isActive) return;
    const outcome = ['TIME', deliveredAt, 'RETRYCOUNT', deliveries, 'FORCE', 'JUSTID', 'LASTID', `${group.lastId}`];
    call.propagateList(['XCLAIM', key, group.name, owner.name, 0, `${id}`, ...outcome]);
  }
}

/** The count stops at its maximum, which is how XNACK marks an entry as permanently failed. */
export function incrementDeliveries(deliveries: Int64): Int64 {
  return addInt64(deliveries, 1) ?? deliveries;
}
