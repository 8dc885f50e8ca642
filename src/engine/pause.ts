/**
 * Pausing clients, for CLIENT PAUSE, FAILOVER and SHUTDOWN. Its purpose is to keep the data still while a replica
 * catches up, so expiry and eviction stop as well: a key past its deadline is only hidden.
 *
 * A paused request is not refused. Its client is suspended, and the request is dispatched afresh when the pause ends.
 */
import type { Call } from './call.ts';
import type { Client } from './client.ts';
import { Flag } from './command.ts';
import type { Engine } from './engine.ts';
import type { Verdict } from './guards.ts';
import { Durability } from './ports/durability.ts';

/** Each has its own pause, so CLIENT UNPAUSE cannot end that of a failover. */
export type PauseReason = 'client' | 'failover' | 'shutdown';
export type PauseScope = 'write' | 'all';

const CHANGES_DATA = Flag.write | Flag.may_replicate;

export class Pause {
  private readonly pauses = new Map<PauseReason, { readonly scope: PauseScope; readonly until: number }>();
  /** In the order of their arrival, which is the order in which they go on. */
  private readonly held = new Set<Client>();

  constructor(private readonly engine: Engine) {
    engine.clientClosed.on((client) => this.held.delete(client));
  }

  get isActive(): boolean {
    return this.pauses.size > 0;
  }

  /** A second pause for the same reason can only widen and lengthen the first. `until` is a time on the clock. */
  begin(reason: PauseReason, scope: PauseScope, until = Infinity): void {
    this.endOverdue();
    const known = this.pauses.get(reason);
    this.pauses.set(reason, {
      scope: known?.scope === 'all' ? 'all' : scope,
      until: Math.max(until, known?.until ?? 0),
    });
    this.engine.guards.set('pause', this.guard);
    this.engine.tick.on(this.endOverdue);
    this.updateExpiryMode();
  }

  /** Requests that another pause still covers are simply held again. */
  end(reason: PauseReason): void {
    if (!this.pauses.delete(reason)) return;
    if (!this.isActive) {
      this.engine.guards.set('pause', undefined);
      this.engine.tick.off(this.endOverdue);
    }
    this.updateExpiryMode();
    for (const client of this.held) this.engine.resume(client);
    this.held.clear();
  }

  /**
   * Expired keys are removed only by a primary that is neither paused nor loading: the rest of an AOF may yet make such
   * a key permanent. Whoever changes one of the three calls this.
   */
  updateExpiryMode(): void {
    const { engine } = this;
    const mayRemove = engine.role === 'master' && !this.isActive && engine.service(Durability).loading === undefined;
    engine.store.expiry = mayRemove ? 'remove' : 'hide';
  }

  private readonly endOverdue = (): void => {
    for (const [reason, { until }] of this.pauses) if (until <= this.engine.clock.now()) this.end(reason);
  };

  /** Replicas are let through, as their acknowledgements are what a pause waits for. */
  private readonly guard = (call: Call): Verdict => {
    const { client } = call;
    if (client.kind === 'replica' || client.origin === 'aof') return undefined;
    this.endOverdue();
    for (const { scope } of this.pauses.values()) {
      if (scope === 'write' && !(call.flags & CHANGES_DATA)) continue;
      this.held.add(client);
      return 'hold';
    }
    return undefined;
  };
}
