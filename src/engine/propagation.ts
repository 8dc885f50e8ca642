/**
 * Propagation: the stream of write commands that the AOF and the replicas consume.
 *
 * Whatever one top-level command causes (the commands of a transaction or a script, keys that expired on the way)
 * is collected, and leaves together when it ends. If that is more than one command, they are wrapped in MULTI and
 * EXEC, so that they replay atomically.
 */

import { Slice } from '../util/bytes/slice.ts';
import { Signal } from '../util/signal.ts';

/** The database number of a command that needs none selected. */
export const ANY_DATABASE = -1;

const MULTI: readonly Slice[] = [Slice.from('MULTI')];
const EXEC: readonly Slice[] = [Slice.from('EXEC')];

/** A bit mask of where a command is propagated. A script can narrow them with `redis.set_repl`. */
export const PropagateTo = { aof: 1, replicas: 2, all: 3 } as const;

interface Change {
  readonly db: number;
  readonly argv: readonly Slice[];
  readonly targets: number;
}

export class Propagation {
  /** Each gives a database number and a command, whose words are borrowed. */
  readonly toAof = new Signal<number, readonly Slice[]>();
  readonly toReplicas = new Signal<number, readonly Slice[]>();
  targets: number = PropagateTo.all;
  private pending: Change[] = [];
  private isOneUnit = true;

  get isActive(): boolean {
    return this.toAof.hasListeners || this.toReplicas.hasListeners;
  }

  add(db: number, argv: readonly Slice[], targets: number = PropagateTo.all): void {
    if (this.isActive) this.pending.push({ db, argv, targets: targets & this.targets });
  }

  /** The pending changes are unrelated, and need no MULTI. */
  separate(): void {
    if (this.pending.length > 0) this.isOneUnit = false;
  }

  flush(): void {
    const { pending: changes, isOneUnit } = this;
    if (changes.length === 0) return;
    this.pending = [];
    this.isOneUnit = true;
    if (this.toAof.hasListeners) send(this.toAof, changes, PropagateTo.aof, isOneUnit);
    if (this.toReplicas.hasListeners) send(this.toReplicas, changes, PropagateTo.replicas, isOneUnit);
  }
}

function send(
  signal: Signal<number, readonly Slice[]>,
  changes: readonly Change[],
  targets: number,
  isOneUnit: boolean,
): void {
  const isAtomic = isOneUnit && changes.length > 1 && changes.some((change) => change.targets & targets);
  if (isAtomic) signal.emit(ANY_DATABASE, MULTI);
  for (const change of changes) if (change.targets & targets) signal.emit(change.db, change.argv);
  if (isAtomic) signal.emit(ANY_DATABASE, EXEC);
}
