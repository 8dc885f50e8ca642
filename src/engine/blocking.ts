/**
 * Blocked clients, which wait for a key to be filled (BLPOP, XREAD), or for something else (WAIT).
 *
 * A command that cannot answer calls `call.block`, and its client is suspended. When a key that it waits on changes,
 * the key is noted as *ready*. After the command that changed it has wholly ended, so never inside a transaction,
 * the key's waiters simply run their command again, the earliest first. One that still cannot answer keeps its place
 * and its deadline.
 *
 * A wait without keys has a predicate, `isOver`. Code that may have made one true calls `review`.
 */

import type { Reply } from '../protocol/reply.ts';
import type { Database } from '../store/database.ts';
import type { Value, ValueType } from '../store/value.ts';
import { ownedBytes, ownedSlices, type Slice } from '../util/bytes/slice.ts';
import { ChurnMap, ChurnSet } from '../util/churn-map.ts';
import { clearTimeout, setTimeout, type Timer } from '../util/clock.ts';
import type { ReplyError } from '../util/reply-error.ts';
import { Signal } from '../util/signal.ts';
import { Call } from './call.ts';
import type { Client } from './client.ts';
import type { Command } from './command.ts';
import type { Engine } from './engine.ts';
import { requireHeap } from './heap-room.ts';

export interface Wait {
  readonly keys: readonly Slice[];
  /** A key wakes the command only while it holds this type. Without one, any change does, deletion included. */
  readonly type?: ValueType<Value> | undefined;
  /** Zero waits for ever. */
  readonly timeoutMs: number;
  /** When to run the command again although no key has changed. */
  readonly retryAt?: number | undefined;
  /** What to run on waking, where the request itself would mean something else by then (XREAD's `$`). */
  readonly argv?: readonly Slice[];
  /** For a wait without keys. True ends it with the answer of `onTimeout`, and an error ends it with that. */
  isOver?(): boolean | ReplyError;
  /** Runs after the request's bytes are gone, so it must not read them. */
  onTimeout(reply: Reply): void;
}

interface Waiter {
  readonly client: Client;
  readonly command: Command;
  readonly argv: readonly Slice[];
  readonly wait: Wait;
  readonly queues: readonly Queue[];
  readonly deadline: number;
  readonly bytes: number;
  retryAt: number;
  timer: Timer | undefined;
}

interface Queue {
  readonly id: string;
  readonly db: Database;
  readonly key: Slice;
  /** The set keeps the order of arrival, and lets a client leave from the middle at no cost. */
  readonly waiters: ChurnSet<Waiter>;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** What a waiter takes beside its request, and what each of its keys does if nobody else waits for it. */
const WAITER_BYTES = 600;
const QUEUE_BYTES = 550;

function waiterBytes(request: readonly Slice[], { argv = request, keys }: Wait): number {
  return WAITER_BYTES + ownedBytes(argv) + ownedBytes(keys) + keys.length * QUEUE_BYTES;
}

export class Blocking {
  /** A wait has ended without its command running again. The function writes the answer. */
  readonly unblocked = new Signal<Client, readonly Slice[], (reply: Reply) => void>();
  private readonly waiters = new ChurnMap<Client, Waiter>();
  private readonly queues = new ChurnMap<string, Queue>();
  private readonly ready = new Set<Queue>();
  /** Those with an `isOver`, kept apart so that a review does not walk past every BLPOP. */
  private readonly reviewed = new Set<Waiter>();
  /** Without such waiters, a key that is gone need not be offered to the rest of a long queue. */
  private waitingForAnyChange = 0;

  constructor(private readonly engine: Engine) {
    engine.clientClosed.on((client) => this.remove(client));
    engine.store.tableReplaced.on((db) => {
      for (const queue of this.queues.values()) if (queue.db === db) this.ready.add(queue);
    });
  }

  get clientCount(): number {
    return this.waiters.size;
  }

  get keyCount(): number {
    return this.queues.size;
  }

  /** The blocked clients, and what each waits for. */
  *entries(): Generator<[Client, Wait]> {
    for (const { client, wait } of [...this.waiters.values()]) yield [client, wait];
  }

  isBlocked(client: Client): boolean {
    return this.waiters.has(client);
  }

  /** Throws if the heap has no room for the wait. */
  requireRoom({ argv }: Call, wait: Wait): void {
    requireHeap(this.engine, waiterBytes(argv, wait));
  }

  add({ client, command, argv, db }: Call, request: Wait): void {
    const retryAt = request.retryAt ?? Infinity;
    const known = this.waiters.get(client);
    if (known !== undefined) {
      if (known.retryAt === retryAt) return;
      known.retryAt = retryAt;
      this.startTimer(known);
      return;
    }
    const queues = request.keys.map((key) => this.queueFor(db, key));
    const deadline = request.timeoutMs === 0 ? Infinity : this.engine.store.now + request.timeoutMs;
    const wait: Wait = { ...request, keys: queues.map(({ key }) => key) };
    const waiter: Waiter = {
      client,
      command,
      argv: ownedSlices(wait.argv ?? argv),
      wait,
      queues,
      deadline,
      bytes: waiterBytes(argv, wait),
      retryAt,
      timer: undefined,
    };
    for (const queue of queues) queue.waiters.add(waiter);
    this.waiters.set(client, waiter);
    this.engine.store.arena.account(waiter.bytes);
    if (wait.isOver !== undefined) this.reviewed.add(waiter);
    if (wait.type === undefined) this.waitingForAnyChange++;
    client.suspensions++;
    this.startTimer(waiter);
  }

  /** Ends the wait with an error, or else with the command's answer to a timeout. False if there is no wait. */
  unblock(client: Client, error?: ReplyError): boolean {
    const waiter = this.waiters.get(client);
    if (waiter === undefined) return false;
    const { stats, output } = this.engine;
    stats.countCall(waiter.command.id, 0);
    if (error !== undefined) stats.countFailure(waiter.command.id, error.text);
    const answer = (reply: Reply): void => (error ? reply.error(error.text) : waiter.wait.onTimeout(reply));
    if (client.replyMode === 'on') output.push(client, answer);
    this.unblocked.emit(client, waiter.argv, answer);
    this.release(client);
    return true;
  }

  review(): void {
    for (const { client, wait } of this.reviewed) {
      const outcome = wait.isOver?.();
      if (outcome) this.unblock(client, outcome === true ? undefined : outcome);
    }
  }

  /** Times out what is due, and resets the timers. Called when the clock has jumped or been unfrozen. */
  followClock(): void {
    for (const waiter of [...this.waiters.values()].sort((a, b) => a.deadline - b.deadline)) this.checkDeadline(waiter);
  }

  /** Redis's `signalKeyAsReady`. A change to a key's content calls it; one to a consumer group must do so itself. */
  readonly noteReady = (db: Database, key: Slice): void => {
    const queue = this.queues.get(`${db.id}:${key}`);
    if (queue !== undefined) this.ready.add(queue);
  };

  get hasReadyKeys(): boolean {
    return this.ready.size > 0;
  }

  /** A served command can make more keys ready, as BLMOVE does. Those join the same round. */
  serveReadyKeys(): void {
    for (const queue of this.ready) {
      this.ready.delete(queue);
      for (const waiter of queue.waiters) {
        const { type } = waiter.wait;
        const stored = queue.db.inspect(queue.key);
        const isLive = stored !== undefined && !this.engine.store.isPast(stored.deadline);
        if (type === undefined || (isLive && stored.value instanceof type)) this.retry(waiter);
        else if (!isLive && this.waitingForAnyChange === 0) break;
      }
    }
  }

  private retry({ client, command, argv }: Waiter): void {
    const call = new Call(this.engine, client, command, argv, undefined);
    this.engine.dispatcher.runAgain(call);
    if (call.wait === undefined) this.release(client);
  }

  private release(client: Client): void {
    if (this.remove(client)) this.engine.resume(client);
  }

  private remove(client: Client): boolean {
    const waiter = this.waiters.get(client);
    if (waiter === undefined) return false;
    clearTimeout(waiter.timer);
    this.waiters.delete(client);
    this.engine.store.arena.account(-waiter.bytes);
    this.reviewed.delete(waiter);
    if (waiter.wait.type === undefined) this.waitingForAnyChange--;
    for (const queue of waiter.queues) {
      queue.waiters.delete(waiter);
      if (queue.waiters.size === 0) this.queues.delete(queue.id);
    }
    if (this.queues.size === 0) this.engine.store.keyChanged.off(this.noteReady);
    return true;
  }

  private queueFor(db: Database, key: Slice): Queue {
    const id = `${db.id}:${key}`;
    if (this.queues.size === 0) this.engine.store.keyChanged.on(this.noteReady);
    const queue = this.queues.get(id) ?? { id, db, key: key.copy(), waiters: new ChurnSet<Waiter>() };
    this.queues.set(id, queue);
    return queue;
  }

  private startTimer(waiter: Waiter): void {
    const { clock } = this.engine;
    clearTimeout(waiter.timer);
    const due = Math.min(waiter.deadline, waiter.retryAt);
    if (due === Infinity || clock.isFrozen) return;
    const delay = Math.min(Math.max(due - clock.now(), 1), LONGEST_TIMER_MS);
    waiter.timer = setTimeout(() => this.checkDeadline(waiter), delay);
  }

  private checkDeadline(waiter: Waiter): void {
    const now = this.engine.clock.now();
    if (waiter.retryAt <= Math.min(now, waiter.deadline)) {
      waiter.retryAt = Infinity;
      this.engine.dispatcher.asUnit(() => this.ready.add(waiter.queues[0]));
    }
    if (this.waiters.get(waiter.client) !== waiter) return;
    if (waiter.deadline <= now) this.unblock(waiter.client);
    else this.startTimer(waiter);
  }
}
