/**
 * Holds clients to their users' rules. Each request meets the `acl` guard: when it arrives, again when EXEC runs it
 * or it wakes from blocking, and when a script makes it. The guard is installed only while some user is restricted.
 *
 * Commands from the AOF or the primary are exempt: they were allowed when they first ran, and must replay the same.
 * A subscription is checked only when it is made, so a client that loses the right to one is disconnected.
 */

import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { KeyPatterns } from '../../engine/ports/key-patterns.ts';
import { PubSub } from '../../engine/pubsub.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { ChurnMap } from '../../util/churn-map.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { COMMAND_DENIED, type Denial, denialFor, explanation, objectOf, selectorDenial } from './denial.ts';
import { type Refusal, RefusalLog } from './refusal-log.ts';
import { READ, WRITE } from './selector.ts';
import type { User } from './user.ts';
import { Users } from './users.ts';

const CHANGED_SINCE_QUEUED =
  'NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This command is no longer allowed for the following reason: no permission to';
const NO_LONGER: Readonly<Record<Denial['reason'], string>> = {
  command: 'execute the command or subcommand',
  key: 'touch the specified keys',
  channel: 'access one of the channels used as arguments',
};

export class Enforcement {
  private readonly users: Users;
  private readonly restricted = new ChurnMap<string, User>();
  /** Clients in a transaction that deleted their own user. That must not free its remaining commands of all rules. */
  private readonly orphans = new Set<Client>();

  constructor(private readonly engine: Engine) {
    this.users = engine.service(Users);
    engine.service(KeyPatterns).allows = (call, key, right) =>
      this.allowsKey(call, key, right === 'read' ? READ : WRITE);
    engine.clientClosed.on((client) => {
      if (this.orphans.delete(client)) this.updateGuard();
    });
  }

  /** The user of this name was added, replaced or deleted. */
  follow(name: string): void {
    const { engine, restricted } = this;
    const user = this.users.named(name);
    if (user === undefined || user.root.allowsEverything) restricted.delete(name);
    else restricted.set(name, user);
    for (const client of engine.clients.values()) {
      if (client.user !== name || client.isReplaying || (user && this.keepsSubscriptions(client, user))) continue;
      if (!client.isRunning) {
        engine.closeClient(client);
      } else {
        if (user === undefined) this.orphans.add(client);
        engine.closeAfterReply(client);
      }
    }
    this.updateGuard();
  }

  private updateGuard(): void {
    this.engine.guards.set('acl', this.restricted.size + this.orphans.size > 0 ? this.guard : undefined);
  }

  private readonly guard = (call: Call): ReplyError | undefined => {
    const { client, command, argv } = call;
    const user = this.restricted.get(client.user);
    const denial = this.orphans.has(call.caller) ? COMMAND_DENIED : user && denialFor(user, command, argv);
    return denial === undefined || call.caller.isReplaying ? undefined : this.refuse(call, denial);
  };

  private refuse(call: Call, denial: Denial): ReplyError {
    const { client, parent } = call;
    const { reason } = denial;
    const object = objectOf(denial, call.command, call.argv);
    const context = contextOf(call);
    const isOnlyAsking = context === 'lua' && parent === undefined;
    if (!isOnlyAsking) this.log(call.caller, { reason, context, object, username: client.user });
    if (context === 'multi' && parent !== undefined)
      return new ReplyError(`${CHANGED_SINCE_QUEUED} ${NO_LONGER[reason]}`);
    const text =
      reason === 'command' ? explanation(client.user, denial, object) : `No permissions to access a ${reason}`;
    return new ReplyError(`NOPERM ${text}`);
  }

  /** A pattern of SORT could name any key, so it takes the right to read them all. */
  checkKeyPattern({ client, caller, command, argv }: Call, option: string): void {
    const user = this.restricted.get(client.user);
    if (user === undefined || caller.isReplaying) return;
    if (user.selectors.some((each) => each.readsEveryKey && !selectorDenial(each, command, argv))) return;
    throw new ReplyError(`ERR ${option} option of SORT denied due to insufficient ACL permissions.`);
  }

  private allowsKey({ client, caller }: Call, key: Slice, right: number): boolean {
    const user = this.restricted.get(client.user);
    return user === undefined || caller.isReplaying || user.selectors.some((each) => each.allowsKey(key, right));
  }

  private keepsSubscriptions(client: Client, { selectors }: User): boolean {
    const { kinds, patterns } = this.engine.service(PubSub);
    return kinds.every((kind) =>
      [...kind.topicsOf(client)].every((topic) =>
        selectors.some((selector) => selector.allowsChannel(Slice.from(topic), kind === patterns)),
      ),
    );
  }

  logFailedLogin(client: Client, username: string, reason: Refusal['reason']): void {
    const call = reason === 'auth' ? this.engine.dispatcher.current : undefined;
    const context = call === undefined ? 'toplevel' : contextOf(call);
    this.log(client, { reason, context, object: call?.argv[0].toString() ?? '', username });
  }

  private log(client: Client, refusal: Refusal): void {
    this.engine.service(RefusalLog).add(client, refusal);
  }
}

function contextOf({ client, parent }: Call): Refusal['context'] {
  if (client.origin === 'script') return 'lua';
  return parent !== undefined || client.transaction !== undefined ? 'multi' : 'toplevel';
}
