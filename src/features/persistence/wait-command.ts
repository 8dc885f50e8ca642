import { command } from '../../engine/command.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { millisecondsTimeout } from '../../engine/timeouts.ts';
import type { Reply } from '../../protocol/reply.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { NOT_POSITIVE, ReplyError } from '../../util/reply-error.ts';
import { Aof } from './aof.ts';

const AOF_IS_OFF = new ReplyError('ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
const ON_A_REPLICA = new ReplyError(
  'ERR WAITAOF cannot be used with replica instances. ' +
    'Please also note that writes to replicas are just local and are not propagated.',
);

export const waitaof = command({
  syntax: 'WAITAOF numlocal numreplicas timeout',
  summary: "Waits until this connection's writes are fsynced to the append-only file, here and on replicas.",
  since: '7.2.0',
  arity: 4,
  flags: ['blocking'],
  categories: ['connection'],
  tips: ['request_policy:all_shards', 'response_policy:agg_min'],
  run(call, args) {
    const { engine, client } = call;
    const { disk, replicas } = engine.service(Durability);
    const wantedLocal = args.integerIn(0, 1);
    const wantedReplicas = args.integerIn(0, INT64_MAX, NOT_POSITIVE);
    const timeoutMs = millisecondsTimeout(args.next(), engine.store.now);
    if (replicas?.isReplica) throw ON_A_REPLICA;
    const position = engine.service(Aof).acknowledgements.lastWriteOf(client);
    const countLocal = (): number => Number(disk.fsyncedPosition >= position);
    const countReplicas = replicas?.fsyncCounter(client) ?? ((): number => 0);
    const answer = (reply: Reply): void => reply.tree([countLocal(), countReplicas()]);
    const isOver = (): boolean | ReplyError => {
      if (wantedLocal > 0 && !engine.settings.appendonly) return AOF_IS_OFF;
      return countLocal() >= wantedLocal && countReplicas() >= wantedReplicas;
    };
    const outcome = isOver();
    if (outcome instanceof ReplyError) throw outcome;
    if (outcome || !call.mayBlock) {
      answer(call.reply);
      return;
    }
    replicas?.requestAcks();
    call.block({ keys: [], timeoutMs, isOver, onTimeout: answer });
  },
});
