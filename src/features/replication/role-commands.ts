/** The commands with which an operator, or Sentinel, asks for a server's role and changes it. */
import { MAX_PORT } from '../../config/kinds.ts';
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { requireSockets } from '../../util/browser-limits.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { Failover, type FailoverPlan, isAt } from './failover.ts';
import type { Replicas } from './replicas.ts';
import { Replication } from './replication.ts';

export const replicaof = command({
  syntax: 'REPLICAOF <host port | NO ONE>',
  summary: 'Makes the server a replica of another, or a primary again.',
  since: '5.0.0',
  arity: 3,
  flags: ['admin', 'noscript', 'stale', 'no_async_loading'],
  run: changeRole,
});

export const slaveof = command({
  ...replicaof.spec,
  syntax: 'SLAVEOF <host port | NO ONE>',
  summary: 'The old name of REPLICAOF.',
  since: '1.0.0',
});

function changeRole({ engine, reply }: Call, args: Args): void {
  const replication = engine.service(Replication);
  if (engine.mode === 'cluster') throw new ReplyError('ERR REPLICAOF not allowed in cluster mode.');
  if (engine.service(Failover).isRunning) throw new ReplyError('ERR REPLICAOF not allowed while failing over.');
  const first = args.next();
  if (first.is('NO') && args.accept('ONE')) {
    replication.promote();
    reply.ok();
    return;
  }
  const host = first.toString();
  const port = args.integerIn(0, MAX_PORT, new ReplyError('ERR Invalid master port'));
  requireSockets();
  const current = replication.link?.primary;
  const isSame = current?.port === port && current.host.toLowerCase() === host.toLowerCase();
  if (!isSame) replication.follow(host, port);
  reply.status(isSame ? 'OK Already connected to specified master' : 'OK');
}

export const role = command({
  syntax: 'ROLE',
  summary: 'Says whether the server is a primary or a replica, of whom, and how far each has come.',
  since: '2.8.12',
  arity: 1,
  flags: ['noscript', 'loading', 'stale', 'fast'],
  categories: ['admin', 'dangerous'],
  run({ engine, reply }) {
    const { link, replicas, offset, isLinkUp } = engine.service(Replication);
    if (link !== undefined) {
      reply.tree(['slave', link.primary.host, link.primary.port, link.state, isLinkUp ? offset : -1]);
      return;
    }
    const online = replicas.all.filter(({ state }) => state === 'online');
    reply.tree(['master', offset, online.map((each) => [each.host, `${each.replconf.port}`, `${each.ackedOffset}`])]);
  },
});

export const failover = command({
  syntax: 'FAILOVER [TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]',
  summary: 'Trades places with a replica, once it has every write.',
  since: '6.2.0',
  arity: -1,
  flags: ['admin', 'noscript', 'stale'],
  run({ engine, reply }, args) {
    const { replicas, isReplica } = engine.service(Replication);
    const service = engine.service(Failover);
    if (engine.mode === 'cluster')
      throw new ReplyError('ERR FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead.');
    if (args.remaining === 1 && args.accept('ABORT')) {
      if (!service.isRunning) throw new ReplyError('ERR No failover in progress.');
      service.abort('it was called off');
    } else {
      const plan = readPlan(args);
      if (service.isRunning) throw new ReplyError('ERR FAILOVER already in progress.');
      if (isReplica) throw new ReplyError('ERR FAILOVER is not valid when server is a replica.');
      checkPlan(plan, replicas);
      service.begin(plan);
    }
    reply.ok();
  },
});

function readPlan(args: Args): FailoverPlan {
  const plan: FailoverPlan = {};
  while (!args.isDone) {
    if (plan.timeoutMs === undefined && args.accept('TIMEOUT', 1)) {
      plan.timeoutMs = args.integer();
      if (plan.timeoutMs <= 0) throw new ReplyError('ERR FAILOVER timeout must be greater than 0');
    } else if (plan.target === undefined && args.accept('TO', 2)) {
      plan.target = { host: args.next().toString(), port: args.integer() };
    } else if (!plan.isForced && args.accept('FORCE')) {
      plan.isForced = true;
    } else {
      throw SYNTAX;
    }
  }
  return plan;
}

function checkPlan({ target, timeoutMs, isForced }: FailoverPlan, { all }: Replicas): void {
  if (all.length === 0) throw new ReplyError('ERR FAILOVER requires connected replicas.');
  if (isForced && (timeoutMs === undefined || target === undefined)) {
    throw new ReplyError('ERR FAILOVER with force option requires both a timeout and target HOST and IP.');
  }
  if (target === undefined) return;
  const replica = all.find((each) => isAt(each, target));
  if (replica === undefined) throw new ReplyError('ERR FAILOVER target HOST and PORT is not a replica.');
  if (replica.state !== 'online') throw new ReplyError('ERR FAILOVER target replica is not online.');
}
