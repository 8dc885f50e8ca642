// Where resplica under `emulate` knowingly differs from the real server. `servers` limits a case to those values.

const UP_TO_7 = '6.2 7.0 7.2 7.4';

/** Names that only the real server has. */
export const ONLY_THERE = [
  // Operator commands for clusters, slow and large requests, and data imports.
  {
    servers: 'valkey-9',
    names: /^command (cluster\|(flushslot|\w*slotmigrations|migrateslots)|commandlog.*|client\|import-source)$/,
  },
  { servers: 'valkey-9', names: /^command clusterscan$/ },
  // Not commands, but traps for HTTP requests. resplica has them too, and does not list them.
  { servers: '6.2', names: /^command (post|host:)$/ },
  // Retired, or for debugging the server itself.
  {
    names:
      /^directive (io-threads-do-reads|lua-replicate-commands|gopher-enabled|use-exit-on-panic|aof-disable-auto-gc)$/,
  },
  { names: /^directive (rdb-key-save-delay|key-load-delay|watchdog-period|vset-force-single-threaded-execution)$/ },
  { servers: 'valkey-9', names: /^directive (commandlog-.*|prefetch-batch-max-size)$/ },
  // The server's own helpers, and ways out of the sandbox that later versions closed.
  { names: /^lua (__\w+|f_\w{40}|print|[gs]etfenv|newproxy)$/ },
];

/** Names that only resplica has. */
export const ONLY_HERE = [
  { names: /^command resplica/ },
  // These work there too, but are not listed.
  { servers: '6.2', names: /^(command quit|directive replicaof)$/ },
  {
    servers: 'valkey-9',
    names: /^directive (.*debug.*|.*io-thread.*|min-string-size.*|cluster-message-gossip-perc|client-default-resp)$/,
  },
  // Those of the modules, which a plain build of Redis 8 lacks.
  {
    servers: '8.0 8.2 8.4 8.6',
    names: /^(directive (bf|cf|ts|search)-.*|category (bloom|cuckoo|cms|topk|tdigest|json|timeseries|search))$/,
  },
];

/** Requests that meet a bug of the real server, whose harm outlasts the reply. */
export const NEVER_SENT = [
  // It would crash or fill its memory.
  { servers: '6.2', request: /^([HSZ]RAND\w+|SETRANGE) .* -?\d{8,}/is },
  // It takes 0 for any id, and closes the connections that steer the comparison.
  { servers: '6.2', request: /^CLIENT KILL .*\bID 0( |$)/is },
  // Both refuse it, but the real server has by then made the key, and leaves an empty hash.
  { servers: '6.2', request: /^HINCRBYFLOAT .* [+-]?inf$/is },
];

/**
 * Requests that one side refuses and the other takes. `there` matches the real server's error, and `here` resplica's.
 * They are a version's bugs and its ways of reading numbers, neither of which is emulated.
 */
export const ONE_SIDED = [
  {
    why: 'the real server crashes when the first member that it stores is too long for a ziplist',
    servers: '6.2',
    request: /^ZRANGESTORE /i,
    there: /connection closed/,
  },
  {
    why: 'the real server crashes when a script raises a table without `err`',
    servers: '7.2',
    request: /^EVAL.*error\(\{/is,
    there: /connection closed/,
  },
  { why: 'a DUMP payload of a later version loads', request: /^(RESTORE|FUNCTION)/i, there: /payload version/ },
  {
    why: 'a missing key is answered before the arguments are checked',
    servers: `${UP_TO_7} valkey-9`,
    request: /^BIT(COUNT|POS) /i,
    here: /syntax error|not an integer/,
  },
  { why: "a cursor's sign and spaces", request: /^[HSZ]?SCAN /i, here: /invalid cursor/, there: /invalid cursor/ },
  {
    why: 'the least 64-bit integer as a count',
    request: /-9223372036854775808/,
    here: /out of range|overflow/,
  },
  {
    why: 'a float in hexadecimal or after a space',
    servers: 'valkey-9',
    request: /0x| {2}|^\S+ .*[( ] \d/is,
    there: /not a (valid )?float|need numeric/,
  },
  { why: 'a blocking option in a script', servers: '6.2 7.0 7.2', there: /not allowed with BLOCK option from scripts/ },
  { why: 'DEBUG stays closed unless it is enabled', servers: '6.2', here: /DEBUG command not allowed/ },
  {
    why: "the spaces and zero bytes around SORT's numbers",
    here: /can't be converted into double/,
    there: /can't be converted into double/,
  },
  { why: 'a client id below 1', servers: '6.2 valkey-9', there: /client-id should be/, here: /client-id should be/ },
  { why: 'cjson.new gives all that 8.8 has', request: /cjson\.new/, there: /decode_array_with_array_mt/ },
  {
    why: 'ACL rules for subcommands',
    servers: '6.2',
    request: /^ACL SETUSER .*\|/is,
    there: /Unknown command|subcommand/,
    here: /Unknown command|first-arg/,
  },
  { why: 'a blocking command in a script', servers: '6.2', request: /BLPOP/, there: /not allowed from scripts/ },
  { why: 'a time that overflows', servers: '6.2', request: /\d{16}/, here: /invalid expire time|out of range/ },
  {
    why: 'an index beyond 32 bits',
    servers: '6.2',
    request: /^LSET .*\d{10}/is,
    there: /index out of range/,
    here: /index out of range/,
  },
  {
    why: 'a count below 1',
    servers: '6.2',
    request: /^(ZPOPM..|[LR]POP) .* (-\d+|0)$/is,
    here: /must be positive|WRONGTYPE/,
  },
  { why: 'a unit for a missing key', servers: '6.2', request: /^GEORADIUSBYMEMBER/i, here: /unsupported unit/ },
  {
    why: "GETEX's time is checked before its key",
    servers: 'valkey-9',
    request: /^GETEX /i,
    there: /invalid expire time|not an integer/,
  },
  { why: 'NX or XX after IFEQ', servers: 'valkey-9', request: /^SET .* IFEQ .* [NX]X( |$)/is, there: /syntax error/ },
  { why: 'a repeated condition', servers: 'valkey-9', here: /Only one of FXX or FNX/ },
  {
    why: 'a subcommand with too few or too many words',
    servers: '6.2 valkey-9',
    request: /^(SCRIPT EXISTS$|CLIENT (UNBLOCK|CACHING) )/i,
    here: /wrong number/,
  },
  { why: "PFDEBUG's words are counted when it is queued", servers: '6.2', here: /for 'pfdebug'/ },
  {
    why: 'an unmet NX or XX answers before the other options are read',
    servers: 'valkey-9',
    request: /^HSETEX .* [NX]X /is,
    there: /syntax error|expire time|not an integer/,
  },
  { why: 'the further filters of CLIENT LIST', servers: 'valkey-9', request: /^CLIENT LIST /i, here: /syntax error/ },
  { why: 'SCAN for a type that does not exist', servers: 'valkey-9', there: /unknown type name/ },
  { why: 'a shebang in capitals', servers: 'valkey-9', here: /Unexpected engine in script shebang: #!LUA/ },
  {
    why: "the FIELDS clause and the largest deadline of a hash's field",
    servers: 'valkey-9',
    request: /^H(P?(EXPIRE|TTL|PERSIST)|[GS]ETEX|GETDEL)/i,
    here: /FIELDS|invalid expire time/,
  },
];
