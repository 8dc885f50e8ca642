import { isIP } from '../../platform/sockets.ts';
import { MB } from '../../util/numbers/units.ts';
import { int32, integer, memory, oneOf, port, text, yesNo } from '../kinds.ts';
import { option } from '../option.ts';
import { hostname, primary } from '../special-kinds.ts';

const onError = oneOf('ignore', ['ignore', 'panic', 'panic-on-replicas']);

export const REPLICATION = {
  replicaof: option(primary, 'The host and port of a primary to follow.', 'immutable'),
  masteruser: option(text(), 'The user to log in to the primary as.', 'secret'),
  masterauth: option(text(), 'Its password.', 'secret'),
  'bind-source-addr': option(text(), 'The local address of connections that the server opens.'),
  'replica-read-only': option(yesNo(true), "A replica refuses its clients' writes."),
  'replica-serve-stale-data': option(yesNo(true), 'A replica answers while its link is down.'),
  'replica-ignore-maxmemory': option(yesNo(true), 'A replica leaves eviction to its primary.'),
  'replica-ignore-disk-write-errors': option(yesNo(false), 'A replica goes on when its own disk fails.'),
  'replica-priority': option(int32(100), 'Sentinel promotes the lowest first, and never 0.'),
  'replica-announced': option(yesNo(true), 'Sentinel tells clients about this replica.'),
  'replica-announce-ip': option(text(), 'The address that a replica gives its primary,'),
  'replica-announce-port': option(port(0), 'and the port.'),
  'repl-diskless-sync': option(
    yesNo(true),
    'A snapshot leaves while it is encoded. With no, it is gathered in memory first.',
  ),
  'repl-backlog-size': option(memory(MB, 1), 'How much of the stream is kept for a replica that comes back.'),
  'repl-backlog-ttl': option(integer(3600), 'Seconds that it is kept with no replica. 0 is for good.'),
  'repl-ping-replica-period': option(int32(10, 1), "Seconds between a primary's pings."),
  'repl-timeout': option(int32(60, 1), 'Seconds of silence that end a link.'),
  'min-replicas-to-write': option(int32(0), 'Refuses writes with fewer replicas than this,'),
  'min-replicas-max-lag': option(int32(10), 'counting those heard from within so many seconds.'),
  'propagation-error-behavior': option(onError, 'With panic, a replayed command that fails stops the server.'),
};

const announcedIp: typeof hostname = {
  ...hostname,
  parse: (value, current) => (isIP(value) === 0 ? hostname.parse(value, current) : value),
};
const endpointType = oneOf('ip', ['ip', 'hostname', 'unknown-endpoint']);

export const CLUSTER = {
  'cluster-enabled': option(yesNo(false), 'Runs as a node of a cluster.', 'immutable'),
  'cluster-port': option(
    port(0),
    'The bus port that CLUSTER NODES shows. 0 is the client port plus 10000.',
    'immutable',
  ),
  'cluster-node-timeout': option(
    integer(15000),
    'Milliseconds until `resplica cluster` replaces a primary that is down.',
  ),
  'cluster-replica-no-failover': option(yesNo(false), 'This replica never takes over by itself.'),
  'cluster-require-full-coverage': option(yesNo(true), 'Refuses all keys while any slot has no node.'),
  'cluster-allow-reads-when-down': option(yesNo(false), 'Serves reads while the cluster is down.'),
  'cluster-allow-pubsubshard-when-down': option(yesNo(true), 'Serves shard channels while the cluster is down.'),
  'cluster-preferred-endpoint-type': option(endpointType, 'How redirections name a node.'),
  'cluster-announce-ip': option(announcedIp, 'The address that a node gives out,'),
  'cluster-announce-hostname': option(hostname, 'its host name,'),
  'cluster-announce-port': option(port(0), 'and its port.'),
};
