/** Options that tune parts of Redis which have no counterpart here. They are accepted so that real files load. */

import { KB, MB } from '../../util/numbers/units.ts';
import { checked, int32, integer, memory, oneOf, port, someOf, text, UINT64_MAX, yesNo } from '../kinds.ts';
import { inert, option } from '../option.ts';
import { oomScores } from '../special-kinds.ts';

const supervisor = oneOf('no', ['upstart', 'systemd', 'auto', 'no']);

export const UNSUPPORTED = {
  supervised: option(supervisor, 'No supervisor is told when the server is ready.', 'immutable', 'unsupported'),
  'syslog-enabled': option(yesNo(false), 'The server log goes only to logfile.', 'immutable', 'unsupported'),
  'socket-mark-id': option(integer(0, 0, 2 ** 32 - 1), 'Sockets are not marked.', 'immutable', 'unsupported'),
  'lua-enable-deprecated-api': option(
    yesNo(false),
    'Scripts have no getfenv, setfenv or newproxy.',
    'immutable',
    'hidden',
    'unsupported',
  ),
  'oom-score-adj': option(
    oneOf('no', ['no', 'yes', 'relative', 'absolute']),
    'The score is left alone.',
    'unsupported',
  ),
  'locale-collate': option(
    checked(text(), (name) => /^(|POSIX|(C|[a-z]{2,3}_[A-Z]{2})([.@][\w@-]+)?)$/.test(name), 'Invalid locale name'),
    'Text is ordered by its bytes.',
    'unsupported',
  ),
};

const facility = oneOf('local0', [
  'user',
  'local0',
  'local1',
  'local2',
  'local3',
  'local4',
  'local5',
  'local6',
  'local7',
]);
const titleTemplate = checked(
  text('{title} {listen-addr} {server-mode}'),
  (title) => !/\{(?!(title|listen-addr|server-mode|port|tls-port|unixsocket|config-file)\})/.test(title),
  'template format is invalid or contains unknown variables',
);
const nodeName = checked(
  text(),
  (value) => /^[\w!#$%&()*+.:;<>?@[\]^{|}~-]*$/.test(value),
  'Announced human node name contained invalid character',
);

const loadMode = oneOf('disabled', ['disabled', 'on-empty-db', 'swapdb', 'flushdb']);
/** Valkey has another word for the last. */
const disklessLoad: typeof loadMode = {
  ...loadMode,
  parse: (word, current) => loadMode.parse(word.replace(/^flush-before-load$/i, 'flushdb'), current),
};

export const INERT = {
  // Threads, processors and the process
  'io-threads': inert(integer(1, 1, 128), 'immutable'),
  lookahead: inert(int32(16, 1)),
  'prefetch-batch-max-size': inert(integer(16, 0, 128), 'hidden'),
  'server-cpulist': inert(text(), 'immutable'),
  'bio-cpulist': inert(text(), 'immutable'),
  'bgsave-cpulist': inert(text(), 'immutable'),
  'aof-rewrite-cpulist': inert(text(), 'immutable'),
  'set-proc-title': inert(yesNo(true), 'immutable'),
  'proc-title-template': inert(titleTemplate),
  'oom-score-adj-values': inert(oomScores),
  'dynamic-hz': inert(yesNo(true)),
  'max-new-connections-per-cycle': inert(integer(10, 1, 1000)),
  'max-new-tls-connections-per-cycle': inert(integer(1, 1, 1000)),
  'tls-session-cache-size': inert(int32(20480)),
  // Logs and crash reports
  'always-show-logo': inert(yesNo(false), 'immutable'),
  'ignore-warnings': inert(text()),
  'syslog-ident': inert(text('redis'), 'immutable'),
  'syslog-facility': inert(facility, 'immutable'),
  'crash-log-enabled': inert(yesNo(true)),
  'crash-memcheck-enabled': inert(yesNo(true)),
  'use-exit-on-panic': inert(yesNo(false), 'hidden'),
  'watchdog-period': inert(int32(0), 'hidden'),
  // The allocator, and background work
  'disable-thp': inert(yesNo(true), 'immutable'),
  'jemalloc-bg-thread': inert(yesNo(true)),
  activedefrag: inert(yesNo(false)),
  'active-defrag-cycle-min': inert(integer(1, 1, 99)),
  'active-defrag-cycle-max': inert(integer(25, 1, 99)),
  'active-defrag-ignore-bytes': inert(memory(100 * MB, 1)),
  'active-defrag-max-scan-fields': inert(integer(1000, 1)),
  'active-defrag-threshold-lower': inert(integer(10, 0, 1000)),
  'active-defrag-threshold-upper': inert(integer(100, 0, 1000)),
  'active-expire-effort': inert(integer(1, 1, 10)),
  activerehashing: inert(yesNo(true)),
  'lazyexpire-nested-arbitrary-keys': inert(yesNo(true), 'hidden'),
  'lazyfree-lazy-user-del': inert(yesNo(false)),
  'key-memory-histograms': inert(yesNo(false)),
  // Encodings and types
  'list-compress-depth': inert(int32(0)),
  'vset-force-single-threaded-execution': inert(yesNo(false)),
  // Files and transfers. Payloads are always checked in depth.
  'sanitize-dump-payload': inert(oneOf('no', ['no', 'yes', 'clients'])),
  'rdb-save-incremental-fsync': inert(yesNo(true)),
  'aof-rewrite-incremental-fsync': inert(yesNo(true)),
  'rdb-del-sync-files': inert(yesNo(false)),
  'loading-process-events-interval-bytes': inert(int32(512 * KB, KB), 'hidden'),
  'repl-diskless-sync-delay': inert(int32(5)),
  'repl-diskless-sync-max-replicas': inert(int32(0)),
  'repl-diskless-load': inert(disklessLoad),
  'repl-disable-tcp-nodelay': inert(yesNo(false)),
  'repl-rdb-channel': inert(yesNo(true), 'hidden'),
  'replica-full-sync-buffer-limit': inert(memory(0)),
  'replica-lazy-flush': inert(yesNo(false)),
  // The cluster's bus, and the elections held over it
  'cluster-config-file': inert(text('nodes.conf'), 'immutable'),
  'cluster-replica-validity-factor': inert(int32(10)),
  'cluster-allow-replica-migration': inert(yesNo(true)),
  'cluster-migration-barrier': inert(int32(1)),
  'cluster-announce-human-nodename': inert(nodeName),
  'cluster-announce-tls-port': inert(port(0)),
  'cluster-announce-bus-port': inert(port(0)),
  'cluster-link-sendbuf-limit': inert(memory(0, 0, UINT64_MAX)),
  'cluster-ping-interval': inert(integer(0), 'hidden'),
  // The cluster's statistics, and atomic slot migration
  'cluster-compatibility-sample-ratio': inert(integer(0, 0, 100)),
  'cluster-slot-stats-enabled': inert(someOf(['no', 'yes', 'cpu', 'net', 'mem'])),
  'cluster-slot-migration-handoff-max-lag-bytes': inert(memory(MB)),
  'cluster-slot-migration-write-pause-timeout': inert(integer(10000)),
  'cluster-slot-migration-max-archived-tasks': inert(int32(32, 1), 'hidden'),
  'cluster-slot-migration-sync-buffer-drain-timeout': inert(integer(60000), 'hidden'),
};
