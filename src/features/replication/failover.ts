/**
 * FAILOVER: a primary and one of its replicas trade places, and no write is lost.
 *
 * The primary pauses writes, and waits until a replica has acknowledged its whole history. It then makes itself a
 * replica of that one, and asks it to take over in the same request: `PSYNC id offset FAILOVER`. The paused writers go
 * on once it has answered, and are told that this server is read-only.
 */
import type { Endpoint } from '../../config/special-kinds.ts';
import type { Engine } from '../../engine/engine.ts';
import { Pause } from '../../engine/pause.ts';
import { stopwatch } from '../../util/clock.ts';
import type { Replica } from './replica.ts';
import { Replication } from './replication.ts';

export interface FailoverPlan {
  /** Without one, the first replica to catch up. */
  target?: Endpoint;
  timeoutMs?: number;
  /** At the timeout, hands over to the target although it lags. */
  isForced?: boolean;
}

export class Failover {
  state: 'no-failover' | 'waiting-for-sync' | 'failover-in-progress' = 'no-failover';
  private plan: FailoverPlan = {};
  private deadline = Infinity;
  private readonly replication: Replication;

  constructor(private readonly engine: Engine) {
    this.replication = engine.service(Replication);
  }

  get isRunning(): boolean {
    return this.state !== 'no-failover';
  }

  begin(plan: FailoverPlan): void {
    this.plan = plan;
    this.deadline = stopwatch() + (plan.timeoutMs ?? Infinity);
    this.enter('waiting-for-sync');
    this.replication.requestAcks();
  }

  abort(cause: string): void {
    this.engine.log.warning(`FAILOVER aborted: ${cause}`);
    if (this.state === 'failover-in-progress') this.replication.promote();
    this.enter('no-failover');
  }

  private enter(state: Failover['state']): void {
    const { engine } = this;
    const { replicas } = this.replication;
    const how = state === 'waiting-for-sync' ? 'on' : 'off';
    this.state = state;
    engine.tick[how](this.review);
    replicas.acknowledged[how](this.review);
    replicas.sendsPings = !this.isRunning;
    if (this.isRunning) engine.service(Pause).begin('failover', 'write');
    else engine.service(Pause).end('failover');
  }

  private readonly review = (): void => {
    const { target, isForced } = this.plan;
    const { replicas, offset } = this.replication;
    const ready = replicas.all.find((replica) => replica.holds(offset) && (!target || isAt(replica, target)));
    if (ready !== undefined) this.handOver({ host: ready.host, port: ready.replconf.port });
    else if (stopwatch() < this.deadline) return;
    else if (isForced && target !== undefined) this.handOver(target);
    else this.abort('no replica caught up before the timeout');
  };

  private handOver({ host, port }: Endpoint): void {
    this.enter('failover-in-progress');
    this.replication.follow(host, port).onHandover = (isAccepted) => {
      if (isAccepted) this.enter('no-failover');
      else this.abort('the target refused to take over');
    };
  }
}

export function isAt(replica: Replica, { host, port }: Endpoint): boolean {
  return replica.replconf.port === port && replica.host.toLowerCase() === host.toLowerCase();
}
