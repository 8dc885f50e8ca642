/** The CLIENT subcommands by which a connection describes or adjusts itself. */

import { FOR_ADMINS, FOR_ANYONE, ON_EVERY_NODE } from '../../commands/shared/traits.ts';
import type { Args } from '../../engine/args.ts';
import { describeClient } from '../../engine/client-info.ts';
import { subcommand } from '../../engine/command.ts';
import { cString, ReplyError } from '../../util/reply-error.ts';
import { clientName, label } from './labels.ts';

export const id = subcommand({
  syntax: 'CLIENT ID',
  summary: "Returns the connection's id.",
  since: '5.0.0',
  arity: 2,
  flags: FOR_ANYONE,
  run({ client, reply }) {
    reply.integer(client.id);
  },
});

export const info = subcommand({
  syntax: 'CLIENT INFO',
  summary: 'Describes the connection, as a line of CLIENT LIST.',
  since: '6.2.0',
  arity: 2,
  flags: FOR_ANYONE,
  tips: ['nondeterministic_output'],
  run({ engine, client, reply }) {
    reply.verbatim(describeClient(engine, client));
  },
});

export const getname = subcommand({
  syntax: 'CLIENT GETNAME',
  summary: "Returns the connection's name, if it has one.",
  since: '2.6.9',
  arity: 2,
  flags: FOR_ANYONE,
  run({ client, reply }) {
    reply.bulk(client.name || undefined);
  },
});

export const setname = subcommand({
  syntax: 'CLIENT SETNAME connection-name',
  summary: 'Names the connection. An empty name removes it.',
  since: '2.6.9',
  arity: 3,
  flags: FOR_ANYONE,
  tips: ON_EVERY_NODE,
  run({ client, reply }, args) {
    client.name = clientName(args.next());
    reply.ok();
  },
});

export const setinfo = subcommand({
  syntax: 'CLIENT SETINFO <LIB-NAME libname | LIB-VER libver>',
  summary: 'Records which client library the connection uses.',
  since: '7.2.0',
  arity: 4,
  flags: FOR_ANYONE,
  tips: ON_EVERY_NODE,
  run({ client, reply }, args) {
    const attribute = args.next();
    const field = attribute.is('LIB-NAME') ? 'libraryName' : attribute.is('LIB-VER') ? 'libraryVersion' : undefined;
    if (field === undefined) throw new ReplyError(`ERR Unrecognized option '${cString(attribute)}'`);
    client[field] = label(args.next(), attribute.toString());
    reply.ok();
  },
});

export const replyMode = subcommand({
  syntax: 'CLIENT REPLY <ON | OFF | SKIP>',
  summary: 'Turns replies off, on again, or off for the next command alone.',
  since: '3.2.0',
  arity: 3,
  flags: FOR_ANYONE,
  run({ client, reply, parent }, args) {
    const mode = args.keyword(['ON', 'OFF', 'SKIP']);
    if (mode === 'ON') client.replyMode = 'on';
    else if (client.replyMode !== 'off') client.replyMode = mode === 'OFF' ? 'off' : 'skip';
    if (mode === 'ON' || parent !== undefined) reply.ok();
  },
});

export const noTouch = subcommand({
  syntax: 'CLIENT NO-TOUCH <ON | OFF>',
  summary: "Keeps the connection's commands from counting as a use of their keys.",
  since: '7.2.0',
  arity: 3,
  flags: FOR_ANYONE,
  run({ client, reply }, args) {
    client.noTouch = isOn(args);
    reply.ok();
  },
});

export const noEvict = subcommand({
  syntax: 'CLIENT NO-EVICT <ON | OFF>',
  summary: 'Exempts the connection from maxmemory-clients.',
  since: '7.0.0',
  arity: 3,
  flags: FOR_ADMINS,
  run({ client, reply }, args) {
    client.isEvictable = !isOn(args);
    reply.ok();
  },
});

function isOn(args: Args): boolean {
  return args.keyword(['ON', 'OFF']) === 'ON';
}
