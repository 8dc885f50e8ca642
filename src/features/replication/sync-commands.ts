/** The commands that a replica and its primary send each other. */
import { type Args, integerIn, integerOf } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command, type FlagName } from '../../engine/command.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { splitWords } from '../../util/bytes/split-words.ts';
import { parseInt64 } from '../../util/numbers/int64.ts';
import { cString, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { Failover } from './failover.ts';
import type { Position } from './history.ts';
import type { ReplconfOptions } from './replica.ts';
import { Replication } from './replication.ts';

const SYNC_FLAGS: readonly FlagName[] = ['admin', 'noscript', 'no_async_loading', 'no_multi'];
const MAX_HOST_BYTES = 255;
/** Ways to speed up a transfer, which a primary is free to leave unused. */
const DECLINED = ['RDB-CHANNEL', 'RDB-NO-COMPRESS', 'RDB-NO-CHECKSUM'];

export const sync = command({
  syntax: 'SYNC',
  summary: 'Turns the connection into a replica: it gets a snapshot, and then every write.',
  since: '1.0.0',
  arity: 1,
  flags: SYNC_FLAGS,
  run: (call) => attach(call, undefined),
});

export const psync = command({
  syntax: 'PSYNC replicationid offset',
  summary: 'As SYNC, but without the snapshot if the writes since the offset are still at hand.',
  since: '2.8.0',
  arity: -3,
  flags: SYNC_FLAGS,
  run(call, args) {
    const [idWord, offsetWord] = args.take(2);
    const id = idWord.toString().toLowerCase();
    if (args.accept('FAILOVER')) takeOver(call.engine.service(Replication), id);
    attach(call, { id, offset: integerOf(offsetWord) - 1 });
  },
});

function takeOver(replication: Replication, id: string): void {
  if (!replication.isReplica) throw new ReplyError("ERR PSYNC FAILOVER can't be sent to a master.");
  if (id !== replication.history.id) throw new ReplyError('ERR PSYNC FAILOVER replid must match my replid.');
  replication.promote();
}

function attach({ engine, client, reply }: Call, position: Position | undefined): void {
  const replication = engine.service(Replication);
  const { replicas, isReplica, isLinkUp } = replication;
  const { filter, supportsEof } = replicas.replconfOf(client);
  if (client.kind === 'replica') return;
  if (client.origin !== 'network') throw new ReplyError('ERR SYNC and PSYNC need a network connection');
  if (engine.service(Failover).isRunning) throw new ReplyError("NOMASTERLINK Can't SYNC while failing over");
  if (isReplica && !isLinkUp) throw new ReplyError("NOMASTERLINK Can't SYNC while not connected with my master");
  if (reply.length + client.transport.pendingOutput > 0) {
    throw new ReplyError('ERR SYNC and PSYNC are invalid with pending output');
  }
  if (filter !== undefined && !supportsEof) throw new ReplyError('ERR Filtered replica requires EOF capability');
  replication.accept(client, position);
}

export const replconf = command({
  syntax: 'REPLCONF',
  summary: 'Lets a replica describe itself to its primary, and report how far it has come.',
  since: '3.0.0',
  arity: -1,
  flags: ['admin', 'noscript', 'loading', 'stale', 'allow_busy'],
  run(call, args) {
    const { replicas, link } = call.engine.service(Replication);
    if (args.remaining % 2 !== 0) throw SYNTAX;
    while (!args.isDone) {
      // These two get no reply, which would land in the stream.
      if (args.accept('ACK')) return acknowledge(call, args);
      if (args.accept('GETACK')) return link?.requestAck();
      applyOption(replicas.replconfOf(call.client), args.next(), args.next());
    }
    return call.reply.ok();
  },
});

function acknowledge({ engine, client }: Call, args: Args): void {
  const { replicas } = engine.service(Replication);
  const replica = replicas.byClient.get(client);
  const offset = parseInt64(args.next());
  const fsyncedOffset = args.accept('FACK') ? parseInt64(args.next()) : -1;
  if (replica === undefined || offset === undefined || fsyncedOffset === undefined) return;
  replica.acknowledge(Number(offset), Number(fsyncedOffset));
  engine.blocking.review();
  replicas.acknowledged.emit();
}

function applyOption(options: ReplconfOptions, option: Slice, value: Slice): void {
  if (option.is('LISTENING-PORT')) {
    options.port = integerOf(value);
  } else if (option.is('IP-ADDRESS')) {
    options.host = hostOf(value);
  } else if (option.is('CAPA')) {
    options.supportsEof ||= value.is('EOF');
    options.supportsPsync2 ||= value.is('PSYNC2');
  } else if (option.is('RDB-ONLY')) {
    options.isRdbOnly = integerIn(value, 0, 1) === 1;
  } else if (option.is('RDB-FILTER-ONLY')) {
    options.filter = filterOf(value);
  } else if (DECLINED.some((name) => option.is(name))) {
    integerIn(value, 0, 1);
  } else {
    throw new ReplyError(`ERR Unrecognized REPLCONF option: ${cString(option)}`);
  }
}

/** The address goes into INFO, where it must not pass for more lines or fields. */
function hostOf(value: Slice): string {
  if (value.length <= MAX_HOST_BYTES) return value.toString().replace(/[\r\n,]/g, ' ');
  throw new ReplyError(`ERR REPLCONF ip-address provided by replica instance is too long: ${value.length} bytes`);
}

function filterOf(value: Slice): ReplconfOptions['filter'] {
  const words = splitWords(value.toString());
  if (words === undefined) throw new ReplyError('ERR Missing rdb-filter-only values');
  const unknown = words.find((word) => word.toLowerCase() !== 'functions');
  if (unknown !== undefined) throw new ReplyError(`ERR Unsupported rdb-filter-only option: ${unknown}`);
  return words.length > 0 ? 'functions' : 'nothing';
}
