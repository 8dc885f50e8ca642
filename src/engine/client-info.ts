/** A client as CLIENT LIST, CLIENT INFO and ACL LOG show it. */
import type { Client } from './client.ts';
import type { ClientDetails, Engine } from './engine.ts';
import { PubSub } from './pubsub.ts';

const FLAG_ORDER = 'OSMPxbtRBdcuAUreT';
const KIND_FLAGS: Readonly<Record<Client['kind'], string>> = { normal: '', pubsub: 'P', replica: 'S', master: 'M' };

export function ageSeconds(engine: Engine, since: number): number {
  // A test may have set the clock back.
  return Math.max(Math.floor((engine.store.now - since) / 1000), 0);
}

/** The client's line in CLIENT LIST. Fields that describe Redis's own buffers and have no counterpart are 0. */
export function describeClient(engine: Engine, client: Client): string {
  const { transport, transaction, reply } = client;
  const { channels, patterns, shardChannels } = engine.service(PubSub);
  const details: ClientDetails = { flags: ownFlags(engine, client), watchedKeys: 0, redirect: -1 };
  engine.describingClient.emit(client, details);
  const { current } = engine.dispatcher;
  const fields = {
    id: client.id,
    addr: transport.address,
    laddr: transport.localAddress,
    // Node does not show file descriptors. Tools only expect a number that differs between clients.
    fd: client.id,
    name: client.name,
    age: ageSeconds(engine, client.connectedAt),
    idle: ageSeconds(engine, client.lastActiveAt),
    flags: [...FLAG_ORDER].filter((flag) => details.flags.includes(flag)).join('') || 'N',
    db: client.db.id,
    sub: channels.topicsOf(client).size,
    psub: patterns.topicsOf(client).size,
    ssub: shardChannels.topicsOf(client).size,
    multi: transaction?.queue.length ?? -1,
    watch: details.watchedKeys,
    qbuf: transport.pendingInput,
    'qbuf-free': transport.spareInput ?? 0,
    'argv-mem': current?.caller === client ? current.argv.reduce((sum, word) => sum + word.length, 0) : 0,
    'multi-mem': transaction?.bytes ?? 0,
    rbs: reply.buffer.length,
    rbp: reply.buffer.length,
    obl: reply.length,
    oll: 0,
    omem: transport.pendingOutput,
    'omem-shared': 0,
    'omem-unshared': transport.pendingOutput,
    'tot-mem': client.memoryUsage,
    events: transport.pendingOutput > 0 ? 'rw' : 'r',
    cmd: client.lastCommand?.name ?? 'NULL',
    user: client.user,
    redir: details.redirect,
    resp: reply.protocol,
    'lib-name': client.libraryName,
    'lib-ver': client.libraryVersion,
    'io-thread': 0,
    'tot-net-in': client.inputBytes,
    'tot-net-out': client.outputBytes,
    'tot-cmds': client.commandCount,
  };
  const pairs = Object.entries(fields).map(([name, value]) => `${name}=${value}`);
  return `${pairs.join(' ')}\n`;
}

function ownFlags(engine: Engine, client: Client): string {
  const states = {
    x: client.transaction !== undefined,
    b: engine.blocking.isBlocked(client) || client.heldRequest !== undefined,
    c: client.state === 'closing',
    e: !client.isEvictable,
    T: client.noTouch,
  };
  const held = Object.entries(states).filter(([, holds]) => holds);
  return KIND_FLAGS[client.kind] + held.map(([flag]) => flag).join('');
}
