/** What each release of Redis added. An emulated version lacks all that the releases after it did. */
import type { Slice } from '../../util/bytes/slice.ts';
import { parseInt64 } from '../../util/numbers/int64.ts';
import { badSubcommand, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { withItems } from './frames.ts';
import {
  type Patch,
  type Patches,
  refusing,
  refusingIf,
  replying,
  rewording,
  together,
  withArity,
  withoutFields,
} from './patches.ts';

/** Each list is of words apart by white space. */
export interface Additions {
  /** A container's subcommands go with it. `set:IFEQ,IFNE` names keywords of a command that was there before. */
  readonly commands?: string;
  readonly directives?: string;
  readonly aclCategories?: string;
  /** The letters of `notify-keyspace-events`. */
  readonly eventClasses?: string;
  readonly lua?: string;
  /** Fields of INFO, and with a capital letter, sections. */
  readonly info?: string;
  /** Fields of CLIENT LIST and of INFO's keyspace lines. */
  readonly lineFields?: string;
  /** How commands were before, where no list can say it. */
  readonly before?: Patches;
}

const BAD_STREAM_ID = new ReplyError('ERR Invalid stream ID specified as stream command argument');
const NO_SHEBANG = new ReplyError(
  "ERR Error compiling script (new function): user_script:1: unexpected symbol near '#'",
);
const BAD_UNIT = new ReplyError('ERR unsupported unit provided. please use m, km, ft, mi');
const FIELDS_MISPLACED = new ReplyError('ERR Mandatory argument FIELDS is missing or not at the right position');
const COUNT_MISMATCH = new ReplyError('ERR The `numfields` parameter must match the number of arguments');

const REDIS_7_0: Additions = {
  commands: `
    acl|dryrun blmpop bzmpop client|no-evict cluster|addslotsrange cluster|delslotsrange cluster|links cluster|shards
    command|docs command|getkeysandflags command|list eval_ro evalsha_ro expiretime fcall fcall_ro function
    latency|histogram lcs lmpop module|loadex pexpiretime pubsub|shardchannels pubsub|shardnumsub sintercard sort_ro
    spublish ssubscribe sunsubscribe zintercard zmpop
    bitcount:BYTE,BIT bitpos:BYTE,BIT expire:NX,XX,GT,LT expireat:NX,XX,GT,LT pexpire:NX,XX,GT,LT pexpireat:NX,XX,GT,LT
    shutdown:NOW,FORCE,ABORT xgroup|create:ENTRIESREAD xgroup|setid:ENTRIESREAD xsetid:ENTRIESADDED,MAXDELETEDID`,
  directives: `
    aof-timestamp-enabled appenddirname bind-source-addr busy-reply-threshold cluster-allow-pubsubshard-when-down
    cluster-announce-hostname cluster-config-file cluster-link-sendbuf-limit cluster-port cluster-preferred-endpoint-type
    enable-debug-command enable-module-command enable-protected-configs hash-max-listpack-entries hash-max-listpack-value
    latency-tracking latency-tracking-info-percentiles list-max-listpack-size maxmemory-clients
    propagation-error-behavior repl-diskless-sync-max-replicas replica-ignore-disk-write-errors shutdown-on-sigint
    shutdown-on-sigterm shutdown-timeout socket-mark-id zset-max-listpack-entries zset-max-listpack-value`,
  eventClasses: 'n',
  lua: 'redis.REDIS_VERSION redis.REDIS_VERSION_NUM redis.acl_check_cmd',
  info: `
    Latencystats aof_rewrites aof_rewrites_consecutive_failures async_loading current_active_defrag_time
    current_cow_peak current_eviction_exceeded_time evicted_clients instantaneous_input_repl_kbps
    instantaneous_output_repl_kbps mem_cluster_links mem_total_replication_buffers monotonic_clock number_of_functions
    number_of_libraries pubsubshard_channels rdb_last_load_keys_expired rdb_last_load_keys_loaded rdb_saves
    reply_buffer_expands reply_buffer_shrinks total_active_defrag_time total_eviction_exceeded_time
    total_net_repl_input_bytes total_net_repl_output_bytes used_memory_functions used_memory_scripts_eval
    used_memory_vm_eval used_memory_vm_functions used_memory_vm_total used_memory_vm_total_human`,
  lineFields: 'multi-mem rbp rbs resp ssub',
  before: {
    'expire expireat pexpire pexpireat xsetid config|get': withArity(3),
    'config|set': withArity(4),
    set: refusingIf((argv) => hasOption(argv, 'NX') && hasOption(argv, 'GET'), SYNTAX),
    info: refusingIf((argv) => argv.length > 2, SYNTAX),
    eval: refusingIf((argv) => hasShebang(argv[1]), NO_SHEBANG),
    'script|load': refusingIf((argv) => hasShebang(argv[2]), NO_SHEBANG),
    'acl|setuser': refusing(refuseSelectors),
    xadd: refusingIf((argv) => /^\d+-\*$/.test(String(idOfXadd(argv))), BAD_STREAM_ID),
    xautoclaim: replying((frame) => withItems(frame, (items) => items.slice(0, 2))),
    'xinfo|stream xinfo|groups': withoutFields(
      ...['max-deleted-entry-id', 'entries-added', 'recorded-first-entry-id', 'entries-read', 'lag'],
    ),
    geodist: withLowerCaseUnit(() => 4),
    'georadius georadius_ro': withLowerCaseUnit(() => 5),
    'georadiusbymember georadiusbymember_ro': withLowerCaseUnit(() => 4),
    'geosearch geosearchstore': withLowerCaseUnit((argv) => {
      const shape = argv.findLastIndex((word) => word.is('BYRADIUS') || word.is('BYBOX'));
      return shape + (argv[shape]?.is('BYBOX') ? 3 : 2);
    }),
    'xgroup|create xgroup|setid': refusing((argv) => (argv.length > 6 ? badSubcommand(argv) : undefined)),
  },
};

const REDIS_7_2: Additions = {
  commands: 'client|no-touch client|setinfo cluster|myshardid waitaof zrank:WITHSCORE zrevrank:WITHSCORE',
  directives: 'cluster-announce-human-nodename locale-collate set-max-listpack-entries set-max-listpack-value',
  info: `
    acl_access_denied_auth acl_access_denied_channel acl_access_denied_cmd acl_access_denied_key eventloop_cycles
    eventloop_duration_cmd_sum eventloop_duration_sum instantaneous_eventloop_cycles_per_sec
    instantaneous_eventloop_duration_usec listener0 listener1 listener2 total_blocking_keys
    total_blocking_keys_on_nokey`,
  lineFields: 'lib-name lib-ver',
  before: {
    'zrank zrevrank': withArity(3),
    'xinfo|stream xinfo|consumers': withoutFields('active-time', 'inactive'),
    'acl|log': withoutFields('entry-id', 'timestamp-created', 'timestamp-last-updated'),
  },
};

const REDIS_7_4: Additions = {
  commands: `
    hexpire hexpireat hexpiretime hpersist hpexpire hpexpireat hpexpiretime hpttl httl client|kill:MAXAGE hscan:NOVALUES
    scan:NOVALUES sscan:NOVALUES zscan:NOVALUES`,
  directives: `
    aof-rewrite-cpulist bgsave-cpulist bio-cpulist hide-user-data-from-log max-new-connections-per-cycle
    max-new-tls-connections-per-cycle server-cpulist`,
  lua: 'os',
  info: `
    allocator_muzzy client_output_buffer_limit_disconnections client_query_buffer_limit_disconnections evicted_scripts
    expired_subkeys mem_overhead_db_hashtable_rehashing pubsub_clients total_watched_keys watching_clients`,
  lineFields: 'watch subexpiry',
  before: { xread: refusingIf((argv) => idsOfXread(argv).some((id) => id.is('+')), BAD_STREAM_ID) },
};

const REDIS_8_0: Additions = {
  commands: 'hgetdel hgetex hsetex',
  directives: 'cluster-compatibility-sample-ratio replica-full-sync-buffer-limit vset-force-single-threaded-execution',
  info: 'Keysizes Threads mem_replica_full_sync_buffer',
  lineFields: 'io-thread',
};

const REDIS_8_2: Additions = {
  commands: `
    cluster|slot-stats vismember xackdel xdelex bitop:DIFF,DIFF1,ANDOR,ONE xadd:KEEPREF,DELREF,ACKED
    xtrim:KEEPREF,DELREF,ACKED`,
  directives: 'cluster-slot-stats-enabled',
  eventClasses: 'o c',
  lineFields: 'tot-cmds tot-net-in tot-net-out',
};

const REDIS_8_4: Additions = {
  commands: `
    cluster|migration cluster|syncslots delex digest ft.hybrid msetex trimslots vrange set:IFEQ,IFNE,IFDEQ,IFDNE
    xread:CLAIM xreadgroup:CLAIM`,
  directives: `
    aof-load-corrupt-tail-max-size cluster-slot-migration-handoff-max-lag-bytes cluster-slot-migration-write-pause-timeout
    lookahead`,
  lua: 'cjson.decode_array_with_array_mt',
  before: {
    'hexpire hexpireat hpexpire hpexpireat': withFieldsLast(3, 4, 1),
    hgetex: withFieldsLast(2, 4, 1),
    hsetex: withFieldsLast(2, Infinity, 2),
  },
};

const REDIS_8_6: Additions = {
  commands: 'hotkeys xcfgset xidmprecord xadd:IDMPAUTO,IDMP xtrim:IDMPAUTO,IDMP',
  directives: 'key-memory-histograms stream-idmp-duration stream-idmp-maxsize tls-auth-clients-user',
  info: `
    Hotkeys acl_access_denied_tls_cert expired_keys_active expired_subkeys_active io_threaded_total_prefetch_batches
    io_threaded_total_prefetch_entries mem_cluster_slot_migration_input_buffer
    mem_cluster_slot_migration_input_buffer_peak mem_cluster_slot_migration_output_buffer
    rdb_saves_consecutive_failures used_memory_peak_time`,
  before: {
    'xinfo|stream': withoutFields(
      ...['idmp-duration', 'idmp-maxsize', 'pids-tracked', 'iids-tracked', 'iids-added', 'iids-duplicates'],
    ),
    'config|set': refusingIf(
      (argv) => argv.some((word, i) => word.is('MAXMEMORY-POLICY') && /-lrm$/i.test(String(argv[i + 1]))),
      new ReplyError(
        "ERR CONFIG SET failed (possibly related to argument 'maxmemory-policy') - argument(s) must be one of the following: volatile-lru, volatile-lfu, volatile-random, volatile-ttl, allkeys-lru, allkeys-lfu, allkeys-random, noeviction",
      ),
    ),
  },
};

const REDIS_8_8: Additions = {
  commands: `
    arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext arop arring
    arscan arseek arset increx xnack json.set:FPHA zinter:COUNT zinterstore:COUNT zunion:COUNT zunionstore:COUNT`,
  directives:
    'array-slice-size array-sparse-kmax array-sparse-kmin slowlog-entry-max-argc slowlog-entry-max-string-len',
  aclCategories: 'array',
  eventClasses: 'a S T I V',
  info: `
    active_clients avg_pipeline_length avg_pipeline_length_cnt avg_pipeline_length_sum
    eventloop_cycles_with_clients_processing mem_clients_normal_shared mem_clients_normal_unshared
    slowlog_commands_count slowlog_commands_time_ms_max slowlog_commands_time_ms_sum total_client_processing_events`,
  lineFields: 'avg-pipeline-len-cnt avg-pipeline-len-sum omem-shared omem-unshared read-events',
  before: { 'xinfo|stream': withoutFields('nacked-count') },
};

/** The newest first. */
const RELEASES: ReadonlyMap<string, Additions> = new Map([
  ['8.8', REDIS_8_8],
  ['8.6', REDIS_8_6],
  ['8.4', REDIS_8_4],
  ['8.2', REDIS_8_2],
  ['8.0', REDIS_8_0],
  ['7.4', REDIS_7_4],
  ['7.2', REDIS_7_2],
  ['7.0', REDIS_7_0],
]);

export function releasesAfter(release: string): Additions[] {
  return [...RELEASES].filter(([name]) => Number(name) > Number(release)).map(([, additions]) => additions);
}

/** Among SET's options, none of whose operands can be a word before 8.4. */
function hasOption(argv: readonly Slice[], keyword: string): boolean {
  return argv.some((word, i) => i > 2 && word.is(keyword));
}

function hasShebang(script: Slice): boolean {
  return script.length >= 2 && script.sub(0, 2).is('#!');
}

/** Selectors, and keys that may only be read or only be written. */
function refuseSelectors(argv: readonly Slice[]): ReplyError | undefined {
  const rule = argv
    .slice(3)
    .map(String)
    .find((each) => /^[(%]|^clearselectors$/i.test(each));
  // Only the rule's first word is quoted, since a later one may be a password.
  return rule
    ? new ReplyError(`ERR Error in ACL SETUSER modifier '${rule.split(/[\s<>]/)[0]}': Syntax error`)
    : undefined;
}

/** The first word after the options. */
function idOfXadd(argv: readonly Slice[]): Slice | undefined {
  const takesOperand = (word: Slice): boolean => /^(maxlen|minid|limit|[=~])$/i.test(word.toString());
  return argv.find(
    (word, i) => i > 1 && !word.is('NOMKSTREAM') && !takesOperand(word) && (i === 2 || !takesOperand(argv[i - 1])),
  );
}

function idsOfXread(argv: readonly Slice[]): readonly Slice[] {
  const keysAndIds = argv.slice(argv.findIndex((word) => word.is('STREAMS')) + 1);
  return keysAndIds.slice(keysAndIds.length / 2);
}

function withLowerCaseUnit(indexOfUnit: (argv: readonly Slice[]) => number): Patch {
  const hasCapitals = (unit: string): boolean => /^(m|km|ft|mi)$/i.test(unit) && unit !== unit.toLowerCase();
  return together(
    rewording(/M, KM, FT, MI$/, 'm, km, ft, mi'),
    refusingIf((argv) => hasCapitals(String(argv[indexOfUnit(argv)])), BAD_UNIT),
  );
}

/** No option may follow the FIELDS clause, whose keyword must be among the words `first` to `last`. */
function withFieldsLast(first: number, last: number, wordsPerField: number): Patch {
  return refusing((argv) => {
    const at = argv.findIndex((word, i) => i >= first && word.is('FIELDS'));
    if (at < 0 || at > last) return FIELDS_MISPLACED;
    const count = at + 1 < argv.length ? Number(parseInt64(argv[at + 1])) : 0;
    return count > 0 && count * wordsPerField !== argv.length - at - 2 ? COUNT_MISMATCH : undefined;
  });
}
