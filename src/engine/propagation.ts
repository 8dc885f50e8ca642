/**
 * The stream of changes that the AOF and the replicas consume.
 *
 * Whatever one top-level command causes (the commands of a transaction or a script, keys that expired on the way)
 * is collected, and leaves together when it ends. If that is more than one command, they are wrapped in MULTI and
 * EXEC, so that they replay whole or not at all.
 */

import { Slice } from '../util/bytes/slice.ts';
import { Signal } from '../util/signal.ts';

/** The database number of a command that needs none selected. */
export const ANY_DATABASE = -1;

const MULTI: readonly Slice[] = [Slice.from('MULTI')];
const EXEC: readonly Slice[] = [Slice.from('EXEC')];

/** Bits that say who should get a command. A script can narrow them with `redis.set_repl`. */
export const Audience = { log: 1, replicas: 2, all: 3 } as const;

interface Change {
  readonly db: number;
  readonly argv: readonly Slice[];
  readonly audience: number;
}

export class Propagation {
  /** Each gives a database number and a command, whose words are borrowed. */
  readonly toLog = new Signal<number, readonly Slice[]>();
  readonly toReplicas = new Signal<number, readonly Slice[]>();
  audience: number = Audience.all;
  private pending: Change[] = [];
  private isWhole = true;

  get isActive(): boolean {
    return this.toLog.hasListeners || this.toReplicas.hasListeners;
  }

  add(db: number, argv: readonly Slice[], audience: number = Audience.all): void {
    if (this.isActive) this.pending.push({ db, argv, audience: audience & this.audience });
  }

  /** The pending changes are unrelated, and need no MULTI. */
  separate(): void {
    if (this.pending.length > 0) this.isWhole = false;
  }

  flush(): void {
    const { pending: changes, isWhole } = this;
    if (changes.length === 0) return;
    this.pending = [];
    this.isWhole = true;
    if (this.toLog.hasListeners) send(this.toLog, changes, Audience.log, isWhole);
    if (this.toReplicas.hasListeners) send(this.toReplicas, changes, Audience.replicas, isWhole);
  }
}

function send(
  signal: Signal<number, readonly Slice[]>,
  changes: readonly Change[],
  audience: number,
  isWhole: boolean,
): void {
  const isAtomic = isWhole && changes.length > 1 && changes.some((change) => change.audience & audience);
  if (isAtomic) signal.emit(ANY_DATABASE, MULTI);
  for (const change of changes) if (change.audience & audience) signal.emit(change.db, change.argv);
  if (isAtomic) signal.emit(ANY_DATABASE, EXEC);
}
