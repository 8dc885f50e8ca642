/**
 * A consumer group: a cursor into a stream, and the *pending entries list* (PEL) of what it has delivered.
 *
 * Each entry goes to one consumer and stays *pending* until it is acknowledged, so the work of a consumer that dies
 * can be claimed by another. A consumer may also *release* an entry, which leaves it pending with no owner and first
 * in line to be claimed. A pending entry only names a stream entry, and outlives it if that is deleted.
 *
 * Invariant: an entry is in the group's PEL, and in its owner's PEL if it has one.
 */
import { assert } from '../util/assert.ts';
import { ChurnMap, type ReadonlyChurnMap } from '../util/churn-map.ts';
import type { Int64 } from '../util/numbers/int64.ts';
import { BTree, type ReadonlyBTree } from './btree.ts';
import { compareIds, type StreamId } from './stream-id.ts';

/** Where the parts of a stream that live on the JavaScript heap report their edits and their size. */
export interface Ledger {
  changes: number;
  account(bytes: number): void;
}

const GROUP_BYTES = 400;
const CONSUMER_BYTES = 260;
export const PENDING_BYTES = 215;
/** The first leaf of a PEL's B+ tree, which an empty PEL does not have. */
const LEAF_BYTES = 330;

export const NEVER = -1;

export class Consumer {
  readonly pending = new BTree<StreamId, PendingEntry>(undefined, compareIds);
  /** When it last read or claimed an entry: Redis's active time. */
  activeAt = NEVER;

  constructor(
    readonly name: string,
    /** When it last tried to: Redis's seen time. */
    public seenAt: number,
  ) {}
}

/** A delivery replaces it and does not edit it, since a running snapshot may share it. */
export interface PendingEntry {
  readonly id: StreamId;
  readonly owner: Consumer | undefined;
  /** Zero once released. */
  deliveredAt: number;
  readonly deliveries: Int64;
  /** Rises with every delivery and release in the group, and so orders those of the same millisecond. */
  readonly turn: number;
}

export interface PendingView extends Readonly<Omit<PendingEntry, 'owner'>> {
  readonly owner: ConsumerView | undefined;
}

export interface ConsumerView extends Readonly<Pick<Consumer, 'name' | 'seenAt' | 'activeAt'>> {
  readonly pending: ReadonlyBTree<StreamId, PendingView>;
}

export interface GroupView extends Readonly<Pick<ConsumerGroup, 'name' | 'lastId' | 'entriesRead' | 'releasedCount'>> {
  readonly pending: ReadonlyBTree<StreamId, PendingView>;
  readonly consumers: ReadonlyChurnMap<string, ConsumerView>;
  longestWaiting(): Iterable<PendingView>;
}

export class ConsumerGroup {
  readonly pending = new BTree<StreamId, PendingEntry>(undefined, compareIds);
  readonly consumers = new ChurnMap<string, Consumer>();
  releasedCount = 0;
  private turns = 0;
  /** The PEL by idle time. Most groups never need this index, so it is built lazily. */
  private waitingOrder: BTree<PendingEntry, undefined> | undefined = undefined;

  constructor(
    private readonly ledger: Ledger,
    readonly name: string,
    /** The last entry delivered. */
    public lastId: StreamId,
    /** How many entries had ever been added up to that one, where that is known. */
    public entriesRead: Int64 | undefined,
  ) {
    ledger.account(GROUP_BYTES + name.length);
  }

  /** The released entries in the order of their release, then the others from the longest idle. */
  longestWaiting(): Iterable<PendingEntry> {
    this.waitingOrder ??= new BTree(
      this.pending.valuesArray().map((entry) => [entry, undefined]),
      compareWaiting,
    );
    return this.waitingOrder.keys();
  }

  moveTo(lastId: StreamId, entriesRead: Int64 | undefined): void {
    this.lastId = lastId;
    this.entriesRead = entriesRead;
    this.ledger.changes++;
  }

  addConsumer(name: string, now: number): Consumer {
    const consumer = new Consumer(name, now);
    this.consumers.set(name, consumer);
    this.ledger.account(CONSUMER_BYTES + name.length);
    this.ledger.changes++;
    return consumer;
  }

  /** Its pending entries leave the group's PEL too. */
  removeConsumer(consumer: Consumer): void {
    const { pending, waitingOrder } = this;
    const leaves = leafBytes(pending) + leafBytes(consumer.pending);
    if (consumer.pending.size === pending.size) {
      pending.clear();
      waitingOrder?.clear();
    } else {
      for (const entry of consumer.pending.valuesArray()) {
        pending.delete(entry.id);
        waitingOrder?.delete(entry);
      }
    }
    this.ledger.account(leafBytes(pending) - leaves - consumer.pending.size * PENDING_BYTES);
    this.consumers.delete(consumer.name);
    this.ledger.account(-CONSUMER_BYTES - consumer.name.length);
    this.ledger.changes++;
  }

  /** Makes the entry pending for `owner`, or released without one, whatever it was before: `known`. */
  assign(
    id: StreamId,
    owner: Consumer | undefined,
    deliveredAt: number,
    deliveries: Int64,
    known: PendingEntry | undefined = this.pending.get(id),
  ): PendingEntry {
    const entry: PendingEntry = { id: known?.id ?? id, owner, deliveredAt, deliveries, turn: this.turns++ };
    if (known === undefined) this.ledger.account(PENDING_BYTES);
    // An owner's PEL needs no removal, since the new entry takes the place of the old one.
    else if (owner !== undefined && known.owner === owner) this.waitingOrder?.delete(known);
    else this.detach(known);
    this.enter(this.pending, entry);
    if (owner === undefined) this.releasedCount++;
    else this.enter(owner.pending, entry);
    this.waitingOrder?.set(entry, undefined);
    this.ledger.changes++;
    return entry;
  }

  acknowledge(id: StreamId): boolean {
    const entry = this.pending.get(id);
    if (entry === undefined) return false;
    this.remove(entry);
    this.ledger.changes++;
    return true;
  }

  copyInto(target: ConsumerGroup): void {
    for (const { name, seenAt, activeAt } of this.consumers.values()) {
      target.addConsumer(name, seenAt).activeAt = activeAt;
    }
    for (const { id, owner, deliveredAt, deliveries } of this.pending.valuesArray().sort(compareWaiting)) {
      target.assign(id, owner && target.consumers.get(owner.name), deliveredAt, deliveries);
    }
  }

  dispose(): void {
    let bytes = GROUP_BYTES + this.name.length + this.pending.size * PENDING_BYTES + leafBytes(this.pending);
    for (const { name, pending } of this.consumers.values()) bytes += CONSUMER_BYTES + name.length + leafBytes(pending);
    this.ledger.account(-bytes);
  }

  private remove(entry: PendingEntry): void {
    this.detach(entry);
    this.leave(this.pending, entry);
    this.ledger.account(-PENDING_BYTES);
  }

  private detach(entry: PendingEntry): void {
    if (entry.owner === undefined) this.releasedCount--;
    else this.leave(entry.owner.pending, entry);
    this.waitingOrder?.delete(entry);
  }

  private enter(tree: PendingTree, entry: PendingEntry): void {
    if (tree.size === 0) this.ledger.account(LEAF_BYTES);
    tree.set(entry.id, entry);
  }

  private leave(tree: PendingTree, entry: PendingEntry): void {
    if (globalThis.RESPLICA_DEBUG)
      assert(tree.get(entry.id) === entry, 'an entry is in the PELs of its group and its owner');
    tree.delete(entry.id);
    if (tree.size > 0) return;
    tree.clear();
    this.ledger.account(-LEAF_BYTES);
  }
}

type PendingTree = BTree<StreamId, PendingEntry>;

function leafBytes(tree: PendingTree): number {
  return tree.size > 0 ? LEAF_BYTES : 0;
}

/** Whether the entry has been idle for long enough to be taken from its owner. A released one always has. */
export function hasWaited({ owner, deliveredAt }: PendingView, minIdle: number, now: number): boolean {
  return owner === undefined || minIdle <= 0 || now - deliveredAt >= minIdle;
}

export function compareWaiting(a: PendingView, b: PendingView): number {
  const byRelease = Number(a.owner !== undefined) - Number(b.owner !== undefined);
  return byRelease || a.deliveredAt - b.deliveredAt || a.turn - b.turn;
}

/** Groups and consumers are listed in the order of their names. */
export function inNameOrder<T extends { readonly name: string }>(byName: ReadonlyChurnMap<string, T>): T[] {
  const items: T[] = [];
  byName.forEach((item) => void items.push(item));
  return items.length > 1 ? items.sort((a, b) => (a.name < b.name ? -1 : 1)) : items;
}
