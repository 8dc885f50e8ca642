/**
 * Refuses to keep more on V8's heap when it is nearly full, with or without `maxmemory`.
 *
 * A server's own accounting cannot tell when that is, since it shares the heap with its host and with other servers. So
 * the accounting only says when to measure. A measurement includes garbage, so a high one only makes the heap *tight*:
 * the next request to grow then waits for a full collection, and is judged by what is left alive.
 */

import { collectGarbage, HARMLESS_BYTES, measureHeap } from '../platform/heap.ts';
import { stopwatch } from '../util/clock.ts';
import { KB } from '../util/numbers/units.ts';
import { ReplyError } from '../util/reply-error.ts';
import type { Call } from './call.ts';
import { Flag } from './command.ts';
import type { Engine } from './engine.ts';

const HEAP_FULL = new ReplyError(
  "OOM command not allowed when the JavaScript heap is nearly full. Node's --max-old-space-size sets its size.",
);

/** Shares of the heap. V8 may give up from 80%, and the gap keeps one collection from following another. */
const TIGHT_ABOVE = 0.75;
const FULL_ABOVE = 0.65;
/** What a command may keep without asking for room. */
const SMALL_BYTES = 8 * KB;
/** After a collection that made no room, the next waits this many times as long as it took, or until data is freed. */
const COLLECTION_BACKOFF = 50;
const FREED_SHARE = 1 / 128;

/** These make the server keep more, though Redis does not mark them `denyoom`. */
const ALSO_GROWING = /^(watch|xreadgroup|xclaim|xautoclaim|hp?expire(at)?|hgetex|script\|load|acl\|setuser)$/;

export class HeapRoom {
  isTight = false;
  /** The latest collection that made no room: what the server held then, and when another is due. */
  private failure: { readonly heldBytes: number; readonly retryAt: number } | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  measure(): void {
    const { used, limit } = measureHeap();
    this.isTight = used > limit * (this.isTight ? FULL_ABOVE : TIGHT_ABOVE);
  }

  get isFull(): boolean {
    return this.isTight && !this.hasRoomFor(0);
  }

  /** The AOF and the primary are never refused: what they send was accepted once. */
  refusal(call: Call): ReplyError | undefined {
    return this.isTight && !call.caller.isReplaying && mayGrow(call) && this.isFull ? HEAP_FULL : undefined;
  }

  hasRoomFor(bytes: number): boolean {
    const { arena } = this.engine.store;
    if (arena.usedBytes + bytes < HARMLESS_BYTES) return true;
    const { used, limit } = measureHeap();
    this.isTight &&= used > limit * FULL_ABOVE;
    if (used + bytes <= limit * (this.isTight ? FULL_ABOVE : TIGHT_ABOVE)) return true;
    while (arena.reclaim());
    const startedAt = stopwatch();
    const { failure } = this;
    const heldBytes = arena.accountedBytes + bytes;
    if (failure && startedAt < failure.retryAt && heldBytes > failure.heldBytes - limit * FREED_SHARE) return false;
    collectGarbage();
    const alive = measureHeap().used;
    const retryAt = startedAt + (stopwatch() - startedAt) * COLLECTION_BACKOFF;
    this.isTight &&= alive > limit * FULL_ABOVE;
    this.failure = alive + bytes > limit * FULL_ABOVE ? { heldBytes, retryAt } : undefined;
    return this.failure === undefined;
  }
}

/** For a command that is about to keep so many bytes at once. Throws if they do not fit. */
export function requireHeap(engine: Engine, bytes: number): void {
  if (bytes < SMALL_BYTES || engine.dispatcher.current?.caller.isReplaying !== false) return;
  if (!engine.service(HeapRoom).hasRoomFor(bytes)) throw HEAP_FULL;
}

/** A short transaction may still be queued, since it may be the one that deletes. */
function mayGrow({ client: { transaction }, command, flags }: Call): boolean {
  if (flags & Flag.denyoom || ALSO_GROWING.test(command.name)) return true;
  return transaction !== undefined && transaction.bytes >= SMALL_BYTES && !(flags & Flag.unqueued);
}
