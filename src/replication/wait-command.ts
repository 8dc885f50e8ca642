import type { Wait } from '../engine/blocking.ts';
import { command } from '../engine/command.ts';
import type { Engine } from '../engine/engine.ts';
import { millisecondsTimeout } from '../engine/timeouts.ts';
import type { Reply } from '../protocol/reply.ts';
import { ReplyError } from '../util/reply-error.ts';
import { Replication } from './replication.ts';

const ON_A_REPLICA = new ReplyError(
  'ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured ' +
    'to be writable (which is not the default) writes to replicas are just local and are not propagated.',
);

/** Looks at the clients in WAIT again whenever a replica reports. */
class AckWaits {
  /** The test that ends a wait, by the wait's answer: that is all of it which `Blocking` gives back unchanged. */
  readonly tests = new WeakMap<Wait['onTimeout'], () => boolean>();

  constructor(engine: Engine) {
    const { blocking } = engine;
    engine.service(Replication).replicas.acknowledged.on(() => {
      for (const [client, { onTimeout }] of blocking.entries()) {
        if (this.tests.get(onTimeout)?.()) blocking.unblock(client);
      }
    });
  }
}

export const wait = command({
  syntax: 'WAIT numreplicas timeout',
  summary: "Waits until so many replicas have this connection's writes, and says how many do.",
  since: '3.0.0',
  arity: 3,
  flags: ['blocking'],
  categories: ['connection'],
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
  run(call, args) {
    const { engine } = call;
    const { replicas, isReplica } = engine.service(Replication);
    if (isReplica) throw ON_A_REPLICA;
    const wanted = args.integer();
    const timeoutMs = millisecondsTimeout(args.next(), engine.store.now);
    const offset = replicas.lastWriteOf(call.caller);
    const count = (): number => replicas.countOnline((replica) => replica.holds(offset));
    const answer = (reply: Reply): void => reply.integer(count());
    if (count() >= wanted || !call.mayBlock) {
      answer(call.reply);
      return;
    }
    engine.service(AckWaits).tests.set(answer, () => count() >= wanted);
    replicas.requestAcks();
    call.block({ keys: [], timeoutMs, onTimeout: answer });
  },
});
