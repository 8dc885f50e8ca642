/**
 * The checks that a request must pass before it runs or is queued. A feature installs its guard only while it has
 * something to check, so on a plain server the list is empty.
 */
import type { ReplyError } from '../util/reply-error.ts';
import type { Call } from './call.ts';

/** Redis's order, which decides the error when several apply. */
const ORDER = [
  'fault',
  'auth',
  'acl',
  'cluster',
  'memory',
  'disk',
  'replicas',
  'readonly',
  'subscribed',
  'stale',
  'loading',
  'busy',
  'monitoring',
  'replica-link',
  'pause',
] as const;

export type GuardName = (typeof ORDER)[number];

/**
 * Lets the request through (undefined), refuses it, or takes it over. `hold` suspends the client and keeps the
 * request, which is dispatched afresh once the guard calls `engine.resume`. `drop` forgets it.
 */
export type Verdict = ReplyError | 'hold' | 'drop' | undefined;
export type Guard = (call: Call) => Verdict;

export class Guards {
  private readonly installed = new Map<GuardName, Guard>();
  private ordered: readonly Guard[] = [];

  /** Undefined removes the guard. */
  set(name: GuardName, guard: Guard | undefined): void {
    if (guard === this.installed.get(name)) return;
    if (guard === undefined) this.installed.delete(name);
    else this.installed.set(name, guard);
    this.ordered = ORDER.flatMap((each) => this.installed.get(each) ?? []);
  }

  checkAll(call: Call): Verdict {
    const { ordered } = this;
    for (let i = 0; i < ordered.length; i++) {
      const verdict = ordered[i](call);
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }

  /** Asks one guard, as transactions and scripts do for the commands inside them. */
  check(name: GuardName, call: Call): Verdict {
    return this.ordered.length === 0 ? undefined : this.installed.get(name)?.(call);
  }
}
