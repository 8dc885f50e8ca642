/**
 * The checks that a request must pass before it runs or is queued: the middle of Redis's `processCommand`. A feature
 * installs its guard only while it has something to check, so on a plain server the list is empty.
 *
 * Every guard sees a request when it arrives. Some commands run later (at EXEC, after blocking) or never arrive at all
 * (a script's), so there are further *checkpoints*, and each guard declares below at which of them it applies.
 */
import { ReplyError } from '../util/reply-error.ts';
import type { Call } from './call.ts';

export type Checkpoint =
  /** EXEC is about to run a queued command. */
  | 'exec'
  /** A blocked command is about to run again. */
  | 'wake'
  /** A script is about to start. */
  | 'scriptStart'
  /** A script calls a command. */
  | 'scriptCall'
  /** A script makes its first write, or one that declares writes is about to start. Later writes cannot be refused. */
  | 'scriptWrite'
  /** After `scriptWrite`, but only once for a script: at its start if it declares flags, or else at its first write. */
  | 'scriptMemory'
  /** A script's command has passed all other checks, and is about to touch its keys. */
  | 'scriptKeys'
  /** `redis.acl_check_cmd` asks whether the user may run a command. */
  | 'permissionQuery';

/** The checkpoints at which a guard applies, each with its rank there: the lowest is asked first. */
type Scope = Readonly<Partial<Record<Checkpoint, number>>>;

const ON_ARRIVAL_ONLY: Scope = {};

/** In the order in which an arriving request meets them. It is Redis's, and decides the error when several apply. */
const SCOPES = {
  clock: ON_ARRIVAL_ONLY,
  fault: ON_ARRIVAL_ONLY,
  auth: ON_ARRIVAL_ONLY,
  acl: { exec: 1, wake: 1, scriptCall: 2, permissionQuery: 1 },
  cluster: { wake: 2, scriptKeys: 1 },
  memory: { scriptMemory: 1 },
  disk: { scriptWrite: 2 },
  replicas: { scriptWrite: 3 },
  readonly: { scriptWrite: 1 },
  subscribed: ON_ARRIVAL_ONLY,
  stale: { scriptStart: 1, scriptCall: 1 },
  loading: ON_ARRIVAL_ONLY,
  busy: ON_ARRIVAL_ONLY,
  monitoring: ON_ARRIVAL_ONLY,
  'replica-link': ON_ARRIVAL_ONLY,
  pause: ON_ARRIVAL_ONLY,
} satisfies Record<string, Scope>;

export type GuardName = keyof typeof SCOPES;

/**
 * Lets the request through (undefined), refuses it, or takes it over. `hold` suspends the client and keeps the
 * request, which is dispatched afresh once the guard calls `engine.resume`. `drop` forgets it.
 */
export type Verdict = ReplyError | 'hold' | 'drop' | undefined;
export type Guard = (call: Call) => Verdict;

export class Guards {
  private readonly installed = new Map<GuardName, Guard>();
  private onArrival: readonly Guard[] = [];
  /** Filled on first use, and emptied when a guard is installed or removed. */
  private readonly byCheckpoint = new Map<Checkpoint, readonly Guard[]>();

  /** Undefined removes the guard. */
  set(name: GuardName, guard: Guard | undefined): void {
    if (guard === this.installed.get(name)) return;
    if (guard === undefined) this.installed.delete(name);
    else this.installed.set(name, guard);
    this.onArrival = (Object.keys(SCOPES) as GuardName[]).flatMap((each) => this.installed.get(each) ?? []);
    this.byCheckpoint.clear();
  }

  /** The first verdict on a request that has just arrived. */
  checkAll(call: Call): Verdict {
    const { onArrival } = this;
    for (let i = 0; i < onArrival.length; i++) {
      const verdict = onArrival[i](call);
      if (verdict !== undefined) return verdict;
    }
    return undefined;
  }

  /** The first refusal at a checkpoint. A command that has come so far can no longer be held or dropped. */
  refusalAt(checkpoint: Checkpoint, call: Call): ReplyError | undefined {
    if (this.onArrival.length === 0) return undefined;
    const guards = this.byCheckpoint.get(checkpoint) ?? this.collect(checkpoint);
    for (let i = 0; i < guards.length; i++) {
      const verdict = guards[i](call);
      if (verdict instanceof ReplyError) return verdict;
    }
    return undefined;
  }

  private collect(checkpoint: Checkpoint): readonly Guard[] {
    const guards = [...this.installed]
      .map(([name, guard]) => ({ guard, rank: (SCOPES[name] as Scope)[checkpoint] ?? 0 }))
      .filter(({ rank }) => rank > 0)
      .sort((a, b) => a.rank - b.rank)
      .map(({ guard }) => guard);
    this.byCheckpoint.set(checkpoint, guards);
    return guards;
  }
}
