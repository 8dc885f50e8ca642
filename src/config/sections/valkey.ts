/**
 * The options that only Valkey has, accepted so that a valkey.conf loads. They are hidden, so `CONFIG GET *` lists what
 * Redis's does.
 */
import { KB, MB } from '../../util/numbers/units.ts';
import { int32, integer, type Kind, memory, oneOf, port, text, yesNo } from '../kinds.ts';
import { type Option, option, type Trait } from '../option.ts';

function inert<T>(kind: Kind<T>, ...traits: Trait[]): Option<T> {
  return option(kind, '', 'hidden', ...traits);
}

function unsupported<T>(kind: Kind<T>, about: string, ...traits: Trait[]): Option<T> {
  return option(kind, about, 'hidden', 'unsupported', ...traits);
}

/** One value or several. */
const addresses: Kind<string> = { ...text(), isList: true };
const NOT_ANNOUNCED = 'Clients are told the address that the node listens on.';

export const VALKEY = {
  'active-defrag-cycle-us': inert(integer(500, 0, 100_000)),
  'availability-zone': inert(text()),
  'cluster-blacklist-ttl': inert(integer(60)),
  'cluster-config-save-behavior': inert(oneOf('sync', ['sync', 'best-effort'])),
  'cluster-manual-failover-timeout': inert(int32(5000, 1)),
  'cluster-message-gossip-perc': inert(integer(10, 1, 100)),
  'cluster-slot-migration-log-max-len': inert(integer(1000)),
  'commandlog-large-reply-max-len': inert(integer(128)),
  'commandlog-large-request-max-len': inert(integer(128)),
  'commandlog-reply-larger-than': inert(integer(MB, -1)),
  'commandlog-request-larger-than': inert(integer(MB, -1)),
  'debug-context': inert(text()),
  'dual-channel-replication-enabled': inert(yesNo(false)),
  'enable-debug-assert': inert(yesNo(false), 'immutable'),
  'events-per-io-thread': inert(int32(2)),
  'extended-redis-compatibility': inert(yesNo(false)),
  'hash-seed': inert(text(), 'immutable'),
  'io-threads-always-active': inert(yesNo(false)),
  'min-io-threads-avoid-copy-reply': inert(int32(7)),
  'min-string-size-avoid-copy-reply': inert(int32(16 * KB)),
  'min-string-size-avoid-copy-reply-threaded': inert(int32(64 * KB)),
  mptcp: inert(yesNo(false), 'immutable'),
  'rdb-version-check': inert(oneOf('strict', ['strict', 'relaxed'])),
  'rdma-bind': inert(addresses),
  'rdma-completion-vector': inert(integer(-1, -1, 1024), 'immutable'),
  'rdma-rx-size': inert(integer(MB, 64 * KB, 16 * MB), 'immutable'),
  'repl-mptcp': inert(yesNo(false), 'immutable'),
  'slot-migration-max-failover-repl-bytes': inert(memory(0)),
  'client-default-resp': unsupported(integer(2, 2, 3), 'Clients begin in RESP2.', 'immutable'),
  'cluster-announce-client-ipv4': unsupported(text(), NOT_ANNOUNCED),
  'cluster-announce-client-ipv6': unsupported(text(), NOT_ANNOUNCED),
  'cluster-announce-client-port': unsupported(port(0), NOT_ANNOUNCED),
  'cluster-announce-client-tls-port': unsupported(port(0), NOT_ANNOUNCED),
  'cluster-databases': unsupported(int32(1, 1), 'A cluster has one database.', 'immutable'),
  'import-mode': unsupported(yesNo(false), 'Keys expire and are evicted as usual.'),
  'log-format': unsupported(oneOf('legacy', ['legacy', 'logfmt', 'json']), "The server log has Redis's layout."),
  'log-timestamp-format': unsupported(
    oneOf('legacy', ['legacy', 'iso8601', 'milliseconds']),
    "The server log has Redis's timestamps.",
  ),
  'rdma-port': unsupported(port(0), 'There is no RDMA listener.'),
  'tls-auto-reload-interval': unsupported(int32(0), 'Certificates are read again only by CONFIG SET.'),
  unixsocketgroup: unsupported(text(), "The socket keeps the process's group.", 'immutable'),
};
