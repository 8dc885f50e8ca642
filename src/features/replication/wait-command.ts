import { command } from '../../engine/command.ts';
import { millisecondsTimeout } from '../../engine/timeouts.ts';
import type { Reply } from '../../protocol/reply.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { Replication } from './replication.ts';

const ON_A_REPLICA = new ReplyError(
  'ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a replica is configured ' +
    'to be writable (which is not the default) writes to replicas are just local and are not propagated.',
);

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
    const isOver = (): boolean => count() >= wanted;
    if (isOver() || !call.mayBlock) {
      answer(call.reply);
      return;
    }
    replicas.requestAcks();
    call.block({ keys: [], timeoutMs, isOver, onTimeout: answer });
  },
});
