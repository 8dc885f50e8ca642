/**
 * Which shard serves which slot. All the nodes of a cluster share the one layout.
 *
 * A slot moves key by key, while both ends go on serving. Its owner is marked as *migrating* it, and sends clients
 * that want a key which it no longer has to the other end, with ASK. That end is marked as *importing*, and serves
 * only clients that were sent. When no key is left the slot gets its new owner, and from then on the answer is MOVED.
 */
import type { Engine } from '../../engine/engine.ts';
import { SLOT_COUNT, slotOfKey } from '../../util/hash-slot.ts';
import { Signal } from '../../util/signal.ts';
import type { Slice } from '../../util/slice.ts';
import type { ReplicaSet } from '../shared/replica-set.ts';

export class Shard {
  /** By slot, the shard at the other end of the move. */
  readonly migrating = new Map<number, Shard>();
  readonly importing = new Map<number, Shard>();
  slotCount = 0;

  constructor(readonly servers: ReplicaSet) {}

  /** Forgets the slot's move, wherever its keys are. */
  settle(slot: number): void {
    this.migrating.delete(slot);
    this.importing.delete(slot);
  }
}

export interface SlotRange {
  readonly first: number;
  last: number;
  readonly shard: Shard;
}

export class Layout {
  readonly shards: Shard[] = [];
  /** A shard has lost a slot. */
  readonly slotLeft = new Signal<Shard, number>();
  private readonly owners = new Array<Shard | undefined>(SLOT_COUNT).fill(undefined);

  get epoch(): number {
    return Math.max(...this.shards.map(({ servers }) => servers.epoch));
  }

  ownerOf(slot: number): Shard | undefined {
    return this.owners[slot];
  }

  assign(slot: number, shard: Shard | undefined): void {
    const former = this.owners[slot];
    if (former === shard) return;
    this.owners[slot] = shard;
    if (shard !== undefined) {
      shard.slotCount++;
      if (shard.importing.delete(slot)) this.bumpEpoch(shard);
    }
    if (former === undefined) return;
    former.slotCount--;
    former.settle(slot);
    this.slotLeft.emit(former, slot);
  }

  /** Makes the shard's epoch the highest. False if it was already. */
  bumpEpoch({ servers }: Shard): boolean {
    if (servers.epoch > 0 && servers.epoch === this.epoch) return false;
    servers.epoch = this.epoch + 1;
    return true;
  }

  /** The runs of slots that have one owner, in order. */
  ranges(): SlotRange[] {
    const ranges: SlotRange[] = [];
    this.owners.forEach((shard, slot) => {
      if (shard === undefined) return;
      if (shard === this.owners[slot - 1]) ranges[ranges.length - 1].last = slot;
      else ranges.push({ first: slot, last: slot, shard });
    });
    return ranges;
  }
}

/** Keys are not indexed by slot, so this looks at them all. */
export function keysInSlot({ store }: Engine, slot: number): Slice[] {
  const keys: Slice[] = [];
  store.databases[0].forEach(({ key }) => {
    if (slotOfKey(key) === slot) keys.push(key.copy());
  });
  return keys;
}

/** Deletes keys on the cluster's behalf, and tells the replicas. */
export function dropKeys({ store, dispatcher }: Engine, keys: readonly Slice[]): void {
  const [db] = store.databases;
  dispatcher.asUnit(() => {
    for (const key of keys) if (db.delete(key)) store.acted.emit(db, ['DEL', key]);
  });
}
