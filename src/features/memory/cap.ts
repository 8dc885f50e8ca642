/**
 * `maxmemory`. Before each command, keys are evicted until the data fits; if it cannot be made to, commands that
 * would add to it are refused. So memory passes the cap by at most what one command adds.
 *
 * The same guard refuses writes while V8's heap is nearly full (see engine/heap-room.ts). Nothing is evicted for its
 * sake.
 */

import type { Call } from '../../engine/call.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { HeapRoom } from '../../engine/heap-room.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { Eviction } from '../../store/eviction.ts';
import { setImmediate, stopwatch } from '../../util/clock.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Excess, usedMemory } from './usage.ts';

const OUT_OF_MEMORY = new ReplyError("OOM command not allowed when used memory > 'maxmemory'.");

/** Free slots count against the cap only beyond this, or beyond the cap itself if that is more. */
const TOLERATED_STRANDED_BYTES = 16 * 1024 * 1024;
const SLICE_MS_PER_TENACITY = 0.05;
const MAX_TENACITY = 100;

export class MemoryCap {
  private readonly eviction: Eviction;
  private readonly heap: HeapRoom;
  private readonly excess: Excess;
  /** The cap in force. When `maxmemory` is lowered, this follows one time slice at a time, so that no client stalls. */
  private ceiling = Infinity;
  private isFull = false;
  private isLowering = false;

  constructor(private readonly engine: Engine) {
    this.eviction = new Eviction(engine.store);
    this.heap = engine.service(HeapRoom);
    this.excess = engine.service(Excess);
  }

  followSettings(): void {
    const { engine } = this;
    this.ceiling = Infinity;
    this.excess.note(false);
    this.isFull &&= engine.settings.maxmemory > 0;
    this.updateGuard();
    if (engine.settings.maxmemory > 0) this.lowerLater();
  }

  watchHeap(): void {
    this.heap.measure();
    this.updateGuard();
  }

  private updateGuard(): void {
    const { guards, settings } = this.engine;
    guards.set('memory', settings.maxmemory > 0 || this.heap.isTight ? this.guard : undefined);
  }

  private readonly guard = (call: Call): ReplyError | undefined => {
    const { origin } = call.caller;
    if (origin === 'aof') return undefined;
    // Nothing is evicted under a running script. Its commands are judged by how things stood when it began.
    if (call.parent === undefined) this.enforce();
    return this.isFull && call.flags & Flag.denyoom && origin !== 'primary' ? OUT_OF_MEMORY : this.heap.refusal(call);
  };

  /** Compaction keeps stranded bytes low. Should it fail to, they count, so that the cap still bounds the process. */
  private get chargedBytes(): number {
    const { store, settings } = this.engine;
    const tolerated = Math.max(TOLERATED_STRANDED_BYTES, settings.maxmemory);
    return usedMemory(this.engine) + Math.max(0, store.arena.strandedBytes - tolerated);
  }

  private enforce(): void {
    const { settings, dispatcher, role } = this.engine;
    if (dispatcher.isMidCommand) return;
    this.isFull = false;
    if (this.engine.service(Durability).loading !== undefined) return;
    if (settings.maxmemory === 0 || (role === 'replica' && settings['replica-ignore-maxmemory'])) return;
    if (this.chargedBytes <= settings.maxmemory) {
      this.ceiling = settings.maxmemory;
      this.excess.note(false);
      return;
    }
    const tenacity = settings['maxmemory-eviction-tenacity'];
    const stopAt = tenacity === MAX_TENACITY ? Infinity : stopwatch() + tenacity * SLICE_MS_PER_TENACITY;
    do this.isFull = !this.freeSomething();
    while (!this.isFull && this.chargedBytes > (stopwatch() < stopAt ? settings.maxmemory : this.ceiling));
    this.ceiling = Math.max(settings.maxmemory, Math.min(this.ceiling, this.chargedBytes));
    this.excess.note(this.ceiling > settings.maxmemory);
    if (!this.isFull && this.ceiling > settings.maxmemory) this.lowerLater();
    dispatcher.startBatch();
  }

  /** Pending lazy frees come before eviction. While writes are paused, the data must not change. */
  private freeSomething(): boolean {
    const { store, dispatcher, role } = this.engine;
    if (store.arena.reclaim()) return true;
    return (store.expiry === 'remove' || role === 'replica') && dispatcher.asUnit(() => this.eviction.evictOne());
  }

  private lowerLater(): void {
    if (this.isLowering) return;
    this.isLowering = true;
    setImmediate(() => {
      this.isLowering = false;
      if (!this.engine.isStopped) this.enforce();
    });
  }
}
