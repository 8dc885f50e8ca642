/** The CLIENT subcommands that look at, end or wake other connections. */

import { FOR_ADMINS } from '../../commands/shared/traits.ts';
import { type Args, integerOf } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { ageSeconds, describeClient } from '../../engine/client-info.ts';
import { subcommand } from '../../engine/command.ts';
import { Authentication } from '../../engine/ports/authentication.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { badSubcommand, cString, ReplyError, SYNTAX } from '../../util/reply-error.ts';

const KINDS: readonly Client['kind'][] = ['normal', 'master', 'replica', 'pubsub'];
const BAD_CLIENT_ID = new ReplyError('ERR Invalid client ID');
const BAD_REASON = new ReplyError('ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR');

export const list = subcommand({
  syntax: 'CLIENT LIST [TYPE <NORMAL | MASTER | REPLICA | PUBSUB>] [ID client-id [client-id ...]]',
  summary: 'Describes the open connections, one to a line.',
  since: '2.4.0',
  arity: -2,
  flags: FOR_ADMINS,
  tips: ['nondeterministic_output'],
  run({ engine, reply }, args) {
    let clients = [...engine.clients.values()];
    if (args.remaining === 2 && args.accept('TYPE')) {
      const kind = kindOf(args.next());
      clients = clients.filter((client) => client.kind === kind);
    } else if (args.accept('ID', 1)) {
      clients = args.rest().flatMap((id) => engine.clients.get(integerOf(id, BAD_CLIENT_ID)) ?? []);
    }
    args.end();
    reply.verbatim(clients.map((client) => describeClient(engine, client)).join(''));
  },
});

export const kill = subcommand({
  syntax:
    'CLIENT KILL [ip:port] [ID client-id] [TYPE <NORMAL | MASTER | SLAVE | REPLICA | PUBSUB>] [USER username] [ADDR ip:port] [LADDR ip:port] [SKIPME <YES | NO>] [MAXAGE maxage]',
  summary: 'Closes the connections that match every filter.',
  since: '2.4.0',
  arity: -3,
  flags: FOR_ADMINS,
  run(call, args) {
    const { engine, client: self, reply } = call;
    const address = args.remaining === 1 ? args.next().toString() : undefined;
    const filters =
      address === undefined ? readFilters(call, args) : [(client: Client) => client.transport.address === address];
    const victims = [...engine.clients.values()].filter((client) => filters.every((matches) => matches(client)));
    if (address !== undefined && victims.length === 0) throw new ReplyError('ERR No such client');
    for (const client of victims) {
      if (client === self) engine.closeAfterReply(client);
      else engine.closeClient(client);
    }
    if (address === undefined) reply.integer(victims.length);
    else reply.ok();
  },
});

export const unblock = subcommand({
  syntax: 'CLIENT UNBLOCK client-id [TIMEOUT | ERROR]',
  summary: "Ends another connection's blocking command, as if it had timed out or with an error.",
  since: '5.0.0',
  arity: -3,
  flags: FOR_ADMINS,
  run({ engine, reply, argv }, args) {
    if (args.remaining > 2) throw badSubcommand(argv);
    const id = args.next();
    const reason = args.isDone ? 'TIMEOUT' : args.keyword(['TIMEOUT', 'ERROR'], BAD_REASON);
    const client = engine.clients.get(integerOf(id));
    const error = reason === 'ERROR' ? new ReplyError('UNBLOCKED client unblocked via CLIENT UNBLOCK') : undefined;
    reply.integer(client !== undefined && engine.blocking.unblock(client, error));
  },
});

type Filter = (client: Client) => boolean;

/** A filter that is given twice keeps its last value. */
function readFilters(call: Call, args: Args): Filter[] {
  const filters = new Map<string, Filter>([['SKIPME', (client) => client !== call.client]]);
  while (!args.isDone) {
    const name = args.keyword(['ID', 'MAXAGE', 'TYPE', 'ADDR', 'LADDR', 'USER', 'SKIPME']);
    filters.set(name, readFilter(name, call, args));
  }
  return [...filters.values()];
}

function readFilter(name: string, { engine, client: self }: Call, args: Args): Filter {
  if (name === 'ID') {
    const id = args.integerIn(1, INT64_MAX, new ReplyError('ERR client-id should be greater than 0'));
    return (client) => client.id === id;
  }
  if (name === 'MAXAGE') {
    const seconds = args.integer(new ReplyError('ERR maxage is not an integer or out of range'));
    if (seconds <= 0) throw new ReplyError('ERR maxage should be greater than 0');
    return (client) => ageSeconds(engine, client.connectedAt) >= seconds;
  }
  const word = args.next();
  const text = word.toString();
  if (name === 'ADDR') return (client) => client.transport.address === text;
  if (name === 'LADDR') return (client) => client.transport.localAddress === text;
  if (name === 'TYPE') {
    const kind = kindOf(word);
    return (client) => client.kind === kind;
  }
  if (name === 'USER') {
    if (!engine.service(Authentication).users.exists(text)) throw new ReplyError(`ERR No such user '${cString(word)}'`);
    return (client) => client.user === text;
  }
  if (!word.is('YES') && !word.is('NO')) throw SYNTAX;
  return (client) => client !== self || word.is('NO');
}

function kindOf(word: Slice): Client['kind'] {
  const kind = word.is('SLAVE') ? 'replica' : KINDS.find((each) => word.is(each.toUpperCase()));
  if (kind === undefined) throw new ReplyError(`ERR Unknown client type '${cString(word)}'`);
  return kind;
}
