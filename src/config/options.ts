/**
 * The table of options. It drives redis.conf, the command line's flags, the library's `config`, CONFIG GET, SET and
 * REWRITE, and redis.conf.example, so adding an option is one line in one of the sections.
 */
import type { Option } from './option.ts';
import { ENCODINGS, MEMORY } from './sections/data.ts';
import { EMULATION } from './sections/emulation.ts';
import { GENERAL, MONITORING, SCRIPTS } from './sections/general.ts';
import { HTTP } from './sections/http.ts';
import { INERT, UNSUPPORTED } from './sections/inert.ts';
import { CLIENT_LIMITS, NETWORK, SECURITY, TLS } from './sections/network.ts';
import { APPEND_ONLY_FILE, SNAPSHOTS } from './sections/persistence.ts';
import { CLUSTER, REPLICATION } from './sections/replication.ts';
import { VALKEY } from './sections/valkey.ts';

export const SECTIONS = {
  Network: NETWORK,
  General: GENERAL,
  Snapshots: SNAPSHOTS,
  'Append-only file': APPEND_ONLY_FILE,
  Memory: MEMORY,
  Security: SECURITY,
  TLS,
  'Limits on clients': CLIENT_LIMITS,
  Scripts: SCRIPTS,
  Monitoring: MONITORING,
  Encodings: ENCODINGS,
  Replication: REPLICATION,
  Cluster: CLUSTER,
  'Emulation, only in resplica': EMULATION,
  "Upstash's REST protocol, under emulate upstash": HTTP,
  'Not supported: the start says so, and goes on': UNSUPPORTED,
  "Accepted with no effect: these tune Redis's native internals": INERT,
  "Valkey's own: accepted with no effect": VALKEY,
};

type Section = (typeof SECTIONS)[keyof typeof SECTIONS];
/** The intersection of a union's members. */
type AllOf<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Table = AllOf<Section>;

export type OptionName = keyof Table;

/** Every option's value, already parsed, under its name in redis.conf. Text is held as byte strings. */
export type Settings = { readonly [Name in OptionName]: Table[Name]['kind']['initial'] };

export const OPTIONS: Readonly<Record<OptionName, Option>> = Object.assign({}, ...Object.values(SECTIONS));
export const OPTION_NAMES = Object.keys(OPTIONS) as readonly OptionName[];

/** Older spellings. */
export const ALIASES: Readonly<Record<string, OptionName>> = {
  'hash-max-ziplist-entries': 'hash-max-listpack-entries',
  'hash-max-ziplist-value': 'hash-max-listpack-value',
  'zset-max-ziplist-entries': 'zset-max-listpack-entries',
  'zset-max-ziplist-value': 'zset-max-listpack-value',
  'list-max-ziplist-size': 'list-max-listpack-size',
  'lua-time-limit': 'busy-reply-threshold',
  slaveof: 'replicaof',
  'slave-announce-ip': 'replica-announce-ip',
  'slave-announce-port': 'replica-announce-port',
  'slave-ignore-maxmemory': 'replica-ignore-maxmemory',
  'slave-lazy-flush': 'replica-lazy-flush',
  'slave-priority': 'replica-priority',
  'slave-read-only': 'replica-read-only',
  'slave-serve-stale-data': 'replica-serve-stale-data',
  'repl-ping-slave-period': 'repl-ping-replica-period',
  'min-slaves-max-lag': 'min-replicas-max-lag',
  'min-slaves-to-write': 'min-replicas-to-write',
  'cluster-slave-no-failover': 'cluster-replica-no-failover',
  'cluster-slave-validity-factor': 'cluster-replica-validity-factor',
  server_cpulist: 'server-cpulist',
  bio_cpulist: 'bio-cpulist',
  bgsave_cpulist: 'bgsave-cpulist',
  aof_rewrite_cpulist: 'aof-rewrite-cpulist',
};

/** Valkey's names for options that Redis has too. Unlike the older spellings, CONFIG GET does not list them. */
const VALKEY_NAMES: Readonly<Record<string, OptionName>> = {
  primaryauth: 'masterauth',
  primaryuser: 'masteruser',
  'commandlog-execution-slower-than': 'slowlog-log-slower-than',
  'commandlog-slow-execution-max-len': 'slowlog-max-len',
  'lua-enable-insecure-api': 'lua-enable-deprecated-api',
};

/** The option that a name or an alias stands for, in any letter case. */
export function findOption(spelling: string): OptionName | undefined {
  const name = spelling.toLowerCase();
  if (Object.hasOwn(OPTIONS, name)) return name as OptionName;
  return [ALIASES, VALKEY_NAMES].find((names) => Object.hasOwn(names, name))?.[name];
}
