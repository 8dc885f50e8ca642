import type { Wait } from '../engine/blocking.ts';
import type { Client } from '../engine/client.ts';
import { command } from '../engine/command.ts';
import { Durability } from '../engine/durability.ts';
import type { Engine } from '../engine/engine.ts';
import { millisecondsTimeout } from '../engine/timeouts.ts';
import type { Reply } from '../protocol/reply.ts';
import { INT64_MAX } from '../util/int64.ts';
import { NOT_POSITIVE, ReplyError } from '../util/reply-error.ts';
import { AppendLog } from './append-log.ts';

const LOG_IS_OFF = new ReplyError('ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
const ON_A_REPLICA = new ReplyError(
  'ERR WAITAOF cannot be used with replica instances. ' +
    'Please also note that writes to replicas are just local and are not propagated.',
);

/** A client's wait for its writes so far to be fsynced, here and on replicas. */
class FsyncWait implements Wait {
  readonly keys = [];
  private readonly position: number;
  private readonly countReplicas: () => number;

  constructor(
    private readonly engine: Engine,
    client: Client,
    readonly wantedLocal: number,
    private readonly wantedReplicas: number,
    readonly timeoutMs: number,
  ) {
    this.position = engine.service(AppendLog).acknowledgements.lastWriteOf(client);
    this.countReplicas = engine.service(Durability).replicas?.counterFor(client) ?? (() => 0);
  }

  get isOver(): boolean {
    return this.localCount >= this.wantedLocal && this.countReplicas() >= this.wantedReplicas;
  }

  readonly onTimeout = (reply: Reply): void => {
    reply.array(2);
    reply.integer(this.localCount);
    reply.integer(this.countReplicas());
  };

  private get localCount(): number {
    return Number(this.engine.service(Durability).disk.fsyncedPosition >= this.position);
  }
}

/** Looks at the waits again whenever more has been fsynced. It listens from the first WAITAOF that blocks. */
class FsyncWaits {
  /** Some of these may have timed out since. */
  latest = new Map<Client, FsyncWait>();

  constructor(private readonly engine: Engine) {
    engine.service(Durability).fsynced.on(this.review);
    engine.config.onChange(['appendonly'], this.review);
    engine.clientClosed.on((client) => this.latest.delete(client));
  }

  private readonly review = (): void => {
    const { latest } = this;
    const { blocking, settings } = this.engine;
    if (latest.size === 0) return;
    this.latest = new Map();
    for (const [client, { onTimeout }] of blocking.entries()) {
      const wait = latest.get(client);
      if (wait?.onTimeout !== onTimeout) continue;
      if (wait.wantedLocal > 0 && !settings.appendonly) blocking.unblock(client, LOG_IS_OFF);
      else if (wait.isOver) blocking.unblock(client);
      else this.latest.set(client, wait);
    }
  };
}

export const waitaof = command({
  syntax: 'WAITAOF numlocal numreplicas timeout',
  summary: "Waits until this connection's writes are fsynced to the append-only file, here and on replicas.",
  since: '7.2.0',
  arity: 4,
  flags: ['blocking'],
  categories: ['connection'],
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
  run(call, args) {
    const { engine, client, reply } = call;
    const { replicas } = engine.service(Durability);
    const wantedLocal = args.integerIn(0, 1);
    const wantedReplicas = args.integerIn(0, INT64_MAX, NOT_POSITIVE);
    const timeoutMs = millisecondsTimeout(args.next(), engine.store.now);
    if (replicas?.isReplica) throw ON_A_REPLICA;
    if (wantedLocal > 0 && !engine.settings.appendonly) throw LOG_IS_OFF;
    const wait = new FsyncWait(engine, client, wantedLocal, wantedReplicas, timeoutMs);
    if (wait.isOver) {
      wait.onTimeout(reply);
      return;
    }
    engine.service(FsyncWaits).latest.set(client, wait);
    replicas?.requestAcks();
    call.block(wait);
  },
});
