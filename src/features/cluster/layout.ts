import type { ReplicaSet } from '../../engine/ports/replica-set.ts';
import { SLOT_COUNT } from '../../util/hashes/hash-slot.ts';
import { Signal } from '../../util/signal.ts';

export class Shard {
  /** By slot, the shard at the other end of the move. */
  readonly migrating = new Map<number, Shard>();
  readonly importing = new Map<number, Shard>();
  slotCount = 0;

  constructor(readonly servers: ReplicaSet) {}

  /** Clears the slot's migrating or importing state, as SETSLOT STABLE does. */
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
