import { databaseAt, databaseIndexOf, refuseInCluster } from '../../commands/shared/database-index.ts';
import { ON_EVERY_SHARD } from '../../commands/shared/traits.ts';
import { command, type FlagName } from '../../engine/command.ts';
import { moduleList } from '../../engine/module.ts';
import { Authentication } from '../../engine/ports/authentication.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { cString, ReplyError, wrongArity } from '../../util/reply-error.ts';
import { REDIS_VERSION } from '../../util/version.ts';
import { clientName } from './labels.ts';

/** The commands that open and end a session work in every state of the server. */
const ALWAYS: readonly FlagName[] = ['noscript', 'loading', 'stale', 'fast', 'no_auth', 'allow_busy'];

export const ping = command({
  syntax: 'PING [message]',
  summary: 'Answers PONG, or the message, to show that the server is alive.',
  since: '1.0.0',
  arity: -1,
  flags: ['fast'],
  tips: ON_EVERY_SHARD,
  run({ client, reply }, args) {
    const message = args.optional();
    if (!args.isDone) throw wrongArity('ping');
    if (client.kind === 'pubsub' && reply.protocol === 2) reply.bulks(['pong', message ?? '']);
    else if (message === undefined) reply.status('PONG');
    else reply.bulk(message);
  },
});

export const echo = command({
  syntax: 'ECHO message',
  summary: 'Sends the message back.',
  since: '1.0.0',
  arity: 2,
  flags: ['loading', 'stale', 'fast'],
  run({ reply }, args) {
    reply.bulk(args.next());
  },
});

export const select = command({
  syntax: 'SELECT index',
  summary: 'Switches the connection to another numbered database.',
  since: '1.0.0',
  arity: 2,
  flags: ['loading', 'stale', 'fast'],
  run(call, args) {
    const index = databaseIndexOf(args.next());
    if (index !== 0) refuseInCluster(call, 'SELECT');
    call.client.db = databaseAt(call, index);
    call.reply.ok();
  },
});

export const auth = command({
  syntax: 'AUTH [username] password',
  summary: 'Logs the connection in.',
  since: '1.0.0',
  arity: -2,
  flags: ALWAYS,
  run({ engine, client, reply }, args) {
    const { users } = engine.service(Authentication);
    const name = args.remaining > 1 ? args.next() : undefined;
    const password = args.next();
    args.end();
    if (name === undefined && users.isDefaultOpen) {
      throw new ReplyError(
        'ERR AUTH <password> called without any password configured for the default user. Are you sure your configuration is correct?',
      );
    }
    users.authenticate(client, name ?? Slice.from('default'), password);
    reply.ok();
  },
});

export const hello = command({
  syntax: 'HELLO [protover [AUTH username password] [SETNAME clientname]]',
  summary: 'Chooses the protocol, logs in and names the connection, and describes the server.',
  since: '6.0.0',
  arity: -1,
  flags: ALWAYS,
  run({ engine, client, reply }, args) {
    const protocol = args.isDone
      ? reply.protocol
      : args.integer(new ReplyError('ERR Protocol version is not an integer or out of range'));
    if (protocol !== 2 && protocol !== 3) throw new ReplyError('NOPROTO unsupported protocol version');
    let credentials: Slice[] | undefined;
    let name = client.name;
    while (!args.isDone) {
      if (args.accept('AUTH', 2)) credentials = args.take(2);
      else if (args.accept('SETNAME', 1)) name = clientName(args.next());
      else throw new ReplyError(`ERR Syntax error in HELLO option '${cString(args.next())}'`);
    }
    if (credentials !== undefined)
      engine.service(Authentication).users.authenticate(client, credentials[0], credentials[1]);
    if (!client.isAuthenticated && !engine.service(Authentication).users.isDefaultOpen) {
      throw new ReplyError(
        'NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time',
      );
    }
    client.name = name;
    reply.protocol = protocol;
    reply.tree({
      server: 'redis',
      version: REDIS_VERSION,
      proto: protocol,
      id: client.id,
      mode: engine.mode,
      ...(engine.mode !== 'sentinel' && { role: engine.role }),
      modules: moduleList(engine),
    });
  },
});

export const reset = command({
  syntax: 'RESET',
  summary: 'Puts the connection back as it was when it opened.',
  since: '6.2.0',
  arity: 1,
  flags: [...ALWAYS, 'unqueued'],
  run({ engine, client, reply }) {
    if (client.kind === 'master' || client.kind === 'replica') {
      throw new ReplyError('ERR can only reset normal client connections');
    }
    engine.endTransaction(client);
    engine.clientReset.emit(client);
    client.db = engine.store.databases[0];
    client.name = '';
    client.replyMode = 'on';
    client.noTouch = false;
    client.isEvictable = true;
    reply.protocol = 2;
    reply.status('RESET');
  },
});

export const quit = command({
  syntax: 'QUIT',
  summary: 'Closes the connection after answering.',
  since: '1.0.0',
  arity: -1,
  flags: [...ALWAYS, 'unqueued'],
  run({ engine, client, reply }) {
    reply.ok();
    engine.closeAfterReply(client);
  },
});
