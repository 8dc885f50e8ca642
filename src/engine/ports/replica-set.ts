/**
 * What CLUSTER and SENTINEL know of other servers. Redis learns it by gossip. Here the servers share a process, and
 * their coordinator hands these views to each of them, so all agree at every instant.
 */

import { ReplyError } from '../../util/reply-error.ts';
import { type Declaration, type FlagName, subcommand } from '../command.ts';
import type { Engine } from '../engine.ts';

export interface Member {
  /** Unlike the engine and its run id, it outlasts a restart. */
  readonly id: string;
  readonly engine: Engine;
  readonly host: string;
  readonly port: number;
  /** Whether clients can reach it. */
  readonly isUp: boolean;
  /** Whether it is a replica that receives its primary's stream. */
  readonly isLinkUp: boolean;
  readonly offset: number;
}

/** A primary and its replicas. */
export interface ReplicaSet {
  readonly id: string;
  readonly primary: Member;
  readonly replicas: readonly Member[];
  /** The replica that a failover would choose. */
  readonly candidate: Member | undefined;
  /** Rises when the set's primary, or what it serves, changes. */
  epoch: number;
  /** Starts a failover in the background. False if one is under way already. */
  startFailover(candidate: Member): boolean;
}

export function membersOf({ primary, replicas }: ReplicaSet): Member[] {
  return [primary, ...replicas];
}

/** Declares a subcommand that would rearrange the servers behind their coordinator's back, to refuse it plainly. */
export function refusedSubcommand(
  syntax: string,
  since: string,
  arity: number,
  flags: readonly FlagName[],
  more: { readonly tips?: readonly string[]; readonly check?: (engine: Engine) => void } = {},
): Declaration {
  return subcommand({
    syntax,
    summary: 'Refused: these servers are arranged by the process that runs them.',
    since,
    arity,
    flags,
    tips: more.tips ?? [],
    run({ engine }) {
      more.check?.(engine);
      const name = syntax.split(' ', 2).join(' ');
      throw new ReplyError(`ERR ${name} is not supported: resplica arranges these servers itself, inside one process`);
    },
  });
}
