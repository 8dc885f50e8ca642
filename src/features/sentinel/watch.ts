/**
 * What a sentinel watches. It is the directory that clients ask for the primary's address, and the channel on which
 * they hear of a new one. It pings nobody and holds no vote: the coordinator knows, and decides.
 */
import type { Engine } from '../../engine/engine.ts';
import { type Member, membersOf, type ReplicaSet } from '../../engine/ports/replica-set.ts';
import { PubSub } from '../../engine/pubsub.ts';
import { Slice } from '../../util/bytes/slice.ts';

export interface Watched {
  readonly name: string;
  readonly servers: ReplicaSet;
  /** Every sentinel, this one included. */
  readonly sentinels: readonly Member[];
  /** For how many milliseconds the primary may be down, if the coordinator fails over by itself. */
  readonly failoverAfter: number | undefined;
}

export class Watch {
  watched!: Watched;
  self!: Member;
  private readonly reportedDown = new Set<Member>();

  constructor(private readonly engine: Engine) {}

  /** The coordinator calls this before the server starts. */
  begin(watched: Watched, self: Member): void {
    this.watched = watched;
    this.self = self;
  }

  get quorum(): number {
    return Math.floor(this.watched.sentinels.length / 2) + 1;
  }

  get usableSentinels(): number {
    return this.watched.sentinels.filter((sentinel) => sentinel === this.self || sentinel.isUp).length;
  }

  /** Tells subscribers that the primary has changed, in the events with which Redis ends a failover. */
  announceSwitch(former: Member): void {
    const { name, servers } = this.watched;
    this.publish(
      '+switch-master',
      `${name} ${former.host} ${former.port} ${servers.primary.host} ${servers.primary.port}`,
    );
    for (const replica of servers.replicas) this.publish('+slave', this.describe(replica));
  }

  /** Tells subscribers of the servers that have gone down or come back. */
  announceOutages(): void {
    for (const member of [...membersOf(this.watched.servers), ...this.watched.sentinels]) {
      if (member === this.self || member.isUp !== this.reportedDown.has(member)) continue;
      this.reportedDown[member.isUp ? 'delete' : 'add'](member);
      this.publish(member.isUp ? '-sdown' : '+sdown', this.describe(member));
    }
  }

  private describe(member: Member): string {
    const { name, servers, sentinels } = this.watched;
    const { host, port, id } = member;
    const primary = `${name} ${servers.primary.host} ${servers.primary.port}`;
    if (member === servers.primary) return `master ${primary}`;
    return `${sentinels.includes(member) ? `sentinel ${id}` : `slave ${host}:${port}`} ${host} ${port} @ ${primary}`;
  }

  private publish(event: string, message: string): void {
    this.engine.service(PubSub).publish(Slice.from(event), Slice.from(message));
  }
}
