/**
 * The time that each command takes here, for COMMAND DOCS. It is apart from the declarations so that no server loads it
 * until asked. The cost of copying a key, an argument or a reply's bytes is left out. A name that ends in `*` stands for
 * the commands that begin so and are not listed by themselves.
 */
import type { Command } from '../../engine/command.ts';

const COMMANDS_BY_COMPLEXITY: Readonly<Record<string, string>> = {
  'O(1)': `
    append decr decrby delex get getdel getex getset incr incrby incrbyfloat increx psetex set setex setnx strlen getbit
    setbit hexists hget hincrby hincrbyfloat hlen hsetnx hstrlen blmove brpoplpush llen lmove rpoplpush scard sismember
    smove zcard zscore geodist xlen xcfgset xidmprecord xsetid xgroup|create xgroup|createconsumer xgroup|setid
    expiretime move object|* pexpiretime pttl randomkey rename renamenx ttl type dbsize time asking readonly readwrite
    auth echo hello ping quit reset select client|* multi unwatch acl|genpass acl|whoami latency|* monitor slowlog|*
    command|count config|resetstat module|* memory|usage memory|malloc-stats hotkeys|* lastsave failover replconf
    replicaof slaveof bgsave bgrewriteaof pubsub|numpat function|kill function|stats script|debug script|kill cluster|*
    arcount arget arlen arnext arseek vcard vdim vemb vgetattr vinfo vismember vsetattr bf.card bf.info cf.info cms.info
    topk.info tdigest.info tdigest.min tdigest.max tdigest.reset ts.get ts.createrule ft.aliasadd ft.aliasdel
    ft.aliasupdate ft._aliasaddifnx ft._aliasdelifx ft.suglen ft.config ft.config|* resplica|fault resplica|spawn`,

  'O(N) for N keys': 'del exists touch unlink mget mset msetex msetnx watch blpop brpop pfcount pfmerge',
  'O(N) for N arguments': `
    bitfield bitfield_ro pfadd hdel hgetdel hmget hmset hset hexpiretime hpexpiretime hpttl httl lpush lpushx rpush
    rpushx sadd smismember srem zmscore geohash geopos subscribe psubscribe ssubscribe pubsub|numsub pubsub|shardnumsub
    script|exists command|getkeys command|getkeysandflags config|set acl|setuser acl|deluser acl|dryrun client|tracking
    cluster|keyslot ardel arinsert armget armset arring arset ft.dictadd ft.dictdel ft.synupdate`,
  'O(N) for N items returned': `
    hgetall hkeys hvals hrandfield lpop rpop smembers spop srandmember xinfo|consumers xinfo|groups slowlog|get acl|cat
    acl|getuser acl|list acl|log acl|users command command|docs command|info latency|histogram function|list role
    cluster|countkeysinslot cluster|getkeysinslot hotkeys|get arlastitems vlinks vrandmember ft._list ft.dictdump
    ft.syndump ft.tagvals ft.get ft.mget ft.cursor ft.cursor|*`,
  'O(N) for a range of N bytes': 'bitcount bitop bitpos digest getrange substr setrange',
  'O(N) for a value of size N': 'copy dump restore restore-asking migrate pfdebug bf.debug cf.debug cf.compact',
  'O(N) for N keys in the database': 'keys flushall flushdb trimslots',
  'O(N) for all the data': 'save shutdown sync psync memory|purge resplica|*',
  'O(N) for N clients': 'client|kill client|list info memory|doctor memory|stats swapdb',
  'O(N) for N replicas': 'wait waitaof',
  'O(N) for N settings, users, commands or scripts': `
    config|get config|rewrite acl|load acl|save command|list script|flush function|delete function|dump function|flush`,
  'O(N) for N bytes of source': 'script|load function|load function|restore',
  'O(N) for N channels': 'unsubscribe punsubscribe sunsubscribe pubsub|channels pubsub|shardchannels',
  'O(N) for N slots or nodes': `
    cluster|addslots cluster|addslotsrange cluster|delslots cluster|delslotsrange cluster|flushslots cluster|info
    cluster|links cluster|nodes cluster|replicas cluster|reset cluster|shards cluster|slaves cluster|slot-stats
    cluster|slots`,
  'O(N) for N queued commands': 'discard',
  'O(S + P) for S subscribers and P patterns': 'publish',
  'O(S) for S subscribers': 'spublish',
  'O(COUNT) for each call, and O(N) for a whole scan of N items': 'scan hscan sscan zscan',
  'O(log N) for N keys with a deadline': 'expire expireat persist pexpire pexpireat',
  'O(M log N) for M fields given and N with a deadline': 'hexpire hexpireat hgetex hpersist hpexpire hpexpireat hsetex',
  'O(N * M) for strings of N and M bytes': 'lcs',
  'O(N log N) for N elements': 'sort sort_ro',

  'O(N) for a list of N elements, and O(1) near its ends': 'lindex linsert lpos lrem lset',
  'O(S + M) for M elements that begin S from the nearer end': 'lrange',
  'O(M) for M elements removed': 'ltrim',
  'O(K + M) for K keys and M elements popped': 'blmpop lmpop',
  'O(N) for N members in all the sets': 'sdiff sdiffstore sunion sunionstore',
  'O(N * K) for K sets, the smallest of N members': 'sinter sintercard sinterstore zintercard',

  'O(log N) for N members': 'zcount zincrby zlexcount zrank zrevrank',
  'O(M log N) for M of N members': `
    zadd zrem zpopmax zpopmin zrandmember zremrangebylex zremrangebyrank zremrangebyscore zrangestore geoadd`,
  'O(K + M log N) for K keys and M of N members popped': 'bzmpop bzpopmax bzpopmin zmpop',
  'O(log N + M) for M of N members': 'zrange zrangebylex zrangebyscore zrevrange zrevrangebylex zrevrangebyscore',
  'O(N + M log M) for N members in all the inputs and M in the result':
    'zdiff zdiffstore zinter zinterstore zunion zunionstore',
  'O(log N + M log M) for N members, M of them in the cells that cover the area':
    'georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch geosearchstore',

  'O(log N) for N entries, plus O(M) for M that are trimmed': 'xadd xtrim',
  'O(log N + M) for M of N entries': 'xrange xrevrange xread xpending xinfo|stream vrange',
  'O(M log N) for M of N entries': 'xack xackdel xautoclaim xclaim xdel xdelex xnack xreadgroup',
  'O(N) for N pending entries': 'xgroup|delconsumer xgroup|destroy',

  'O(N) for N elements in the range': 'ardelrange argetrange argrep arop arscan arinfo',
  'O(D log N) expected, for N vectors of D dimensions': 'vadd vrem vsim',
  'O(V) for V values that the path visits, plus the size of what is read or written': 'json.*',
  'O(M * F) for M items and F sub-filters': 'bf.* cf.*',
  'O(M * D) for M items and a depth of D': 'cms.incrby cms.query',
  'O(M * (D + K)) for M items, a depth of D and K tracked': 'topk.*',
  'O(N) for N bytes of filters or sketches': `
    bf.reserve bf.scandump bf.loadchunk cf.reserve cf.scandump cf.loadchunk cms.* topk.reserve tdigest.create`,
  'O(M + C log C) for M values and C centroids': 'tdigest.*',
  'O(R) for each sample appended to a series of R rules; an earlier sample rewrites its chunk':
    'ts.add ts.madd ts.incrby ts.decrby',
  'O(log C + M) for C chunks and M samples in the range': 'ts.range ts.revrange ts.del',
  'O(S + M) for S series that the filter visits and M samples read': 'ts.mget ts.mrange ts.mrevrange ts.queryindex',
  'O(N) for N labels, rules or chunks': 'ts.*',
  'O(N + M log M) for N index entries read and M results sorted': 'ft.search ft.aggregate ft.hybrid ft.profile',
  'O(N) for N terms that the query or the prefix reaches': `
    ft.explain ft.explaincli ft.spellcheck ft.sugadd ft.sugdel ft.sugget`,
  'O(N) for N keys to index, or N documents in the index': 'ft.*',

  'That of the commands or the script that it runs': 'exec eval eval_ro evalsha evalsha_ro fcall fcall_ro',
  'It varies with the arguments': 'debug lolwut pfselftest resplica|clock resplica|offline sentinel|*',
};

const COMPLEXITIES = new Map(
  Object.entries(COMMANDS_BY_COMPLEXITY).flatMap(([complexity, names]) =>
    (names.match(/\S+/g) ?? []).map((name) => [name, complexity]),
  ),
);

export function complexityOf({ name, subcommands }: Command): string | undefined {
  if (COMPLEXITIES.has(name)) return COMPLEXITIES.get(name);
  if (subcommands !== undefined) return 'That of the subcommand';
  return name.endsWith('|help') ? 'O(1)' : COMPLEXITIES.get(name.replace(/([.|]).*/, '$1*'));
}
