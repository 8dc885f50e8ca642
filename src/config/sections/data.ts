import { checked, INT32_MAX, int32, integer, memory, oneOf, UINT64_MAX, yesNo } from '../kinds.ts';
import { option } from '../option.ts';

const policy = oneOf('noeviction', [
  'volatile-lru',
  'volatile-lfu',
  'volatile-random',
  'volatile-ttl',
  'volatile-lrm',
  'allkeys-lru',
  'allkeys-lfu',
  'allkeys-random',
  'allkeys-lrm',
  'noeviction',
]);

const sliceSize = checked(
  integer(4096, 256, 65536),
  (size) => (size & (size - 1)) === 0,
  'array-slice-size must be a power of two',
);

export const MEMORY = {
  maxmemory: option(memory(0, 0, UINT64_MAX), 'The cap on memory for data. 0 is no cap.'),
  'maxmemory-policy': option(policy, 'noeviction, volatile-ttl, or allkeys- or volatile- with lru, lfu, lrm, random.'),
  'maxmemory-samples': option(integer(5, 1, 64), 'How many keys are sampled for each eviction.'),
  'maxmemory-eviction-tenacity': option(integer(10, 0, 100), 'How long eviction may keep a command waiting, to 100.'),
  'lfu-log-factor': option(int32(10), "The higher, the slower a key's use counter grows."),
  'lfu-decay-time': option(int32(1), 'Idle minutes that take one off that counter.'),
  'lazyfree-lazy-eviction': option(yesNo(false), 'The AOF and the replicas get UNLINK, not DEL, for an evicted key,'),
  'lazyfree-lazy-expire': option(yesNo(false), 'for an expired one,'),
  'lazyfree-lazy-server-del': option(yesNo(false), 'and for one that SPOP or RESTORE removes.'),
  'lazyfree-lazy-user-flush': option(yesNo(false), 'FLUSHALL and FLUSHDB are ASYNC unless they say SYNC.'),
};

export const ENCODINGS = {
  'hash-max-listpack-entries': option(integer(512), 'A hash stays packed up to this many fields,'),
  'hash-max-listpack-value': option(memory(64), 'while no field or value is longer than this.'),
  'set-max-intset-entries': option(integer(512), 'A set of integers stays a sorted array up to this many members.'),
  'set-max-listpack-entries': option(integer(128), 'Any other set stays packed up to this many members,'),
  'set-max-listpack-value': option(integer(64), 'while none is longer than this.'),
  'zset-max-listpack-entries': option(integer(128), 'A sorted set stays packed up to this many members,'),
  'zset-max-listpack-value': option(memory(64), 'while none is longer than this.'),
  'list-max-listpack-size': option(int32(-2, -INT32_MAX - 1), 'Elements in a block of a list; -1 to -5: 4 to 64 KB.'),
  'array-slice-size': option(sliceSize, 'A new array is cut into slices of this many indexes, a power of two.'),
  'array-sparse-kmax': option(integer(10, 0, 256), 'A slice stays a sorted list up to this many elements,'),
  'array-sparse-kmin': option(integer(5, 0, 256), 'and becomes one again when it falls to this many.'),
  'hll-sparse-max-bytes': option(memory(3000), 'A HyperLogLog turns dense beyond this size.'),
  'stream-node-max-bytes': option(memory(4096), 'A block of a stream is full at this size,'),
  'stream-node-max-entries': option(integer(100), 'or at this many entries.'),
  'stream-idmp-duration': option(integer(100, 1, 86400), "Seconds that a stream remembers a producer's message ids,"),
  'stream-idmp-maxsize': option(integer(100, 1, 10000), 'and how many of them.'),
};
