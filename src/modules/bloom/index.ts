/**
 * RedisBloom: five structures that answer approximately, in a small and fixed share of the memory that an exact answer
 * would take. Every server loads this manifest, and each structure's folder only when it is first used.
 */
import { lazyFamily } from '../../engine/command.ts';
import type { Module } from '../../engine/module.ts';
import { BloomFilter, bloomFamilies } from './bloom-filter/module.lazy.ts';
import { CountMinSketch, countMinFamilies } from './count-min-sketch/module.lazy.ts';
import { CuckooFilter, cuckooFamilies } from './cuckoo-filter/module.lazy.ts';
import { OPTIONS } from './options.lazy.ts';
import { TDigest, tDigestFamilies } from './t-digest/module.lazy.ts';
import { TopK, topKFamilies } from './top-k/module.lazy.ts';

const BF = 'bf.reserve bf.add bf.madd bf.insert bf.exists bf.mexists bf.card bf.info bf.debug bf.scandump bf.loadchunk';
const CF = `cf.reserve cf.add cf.addnx cf.insert cf.insertnx cf.del cf.compact cf.exists cf.mexists cf.count cf.info
  cf.debug cf.scandump cf.loadchunk`;
const CMS = 'cms.initbydim cms.initbyprob cms.incrby cms.merge cms.query cms.info';
const TOPK = 'topk.reserve topk.add topk.incrby topk.query topk.count topk.list topk.info';
const TDIGEST = `tdigest.create tdigest.add tdigest.reset tdigest.merge tdigest.min tdigest.max tdigest.quantile
  tdigest.cdf tdigest.rank tdigest.revrank tdigest.byrank tdigest.byrevrank tdigest.trimmed_mean tdigest.info`;

export const bloom: Module = {
  listing: { name: 'bf', version: 80800, options: ['handle-io-errors'] },
  files: ['redisbloom', 'rebloom'],
  options: () => OPTIONS,
  families: [
    lazyFamily(BF, () => bloomFamilies),
    lazyFamily(CF, () => cuckooFamilies),
    lazyFamily(CMS, () => countMinFamilies),
    lazyFamily(TOPK, () => topKFamilies),
    lazyFamily(TDIGEST, () => tDigestFamilies),
  ],
  categories: { bf: 'bloom', cf: 'cuckoo', cms: 'cms', topk: 'topk', tdigest: 'tdigest' },
  types: {
    'MBbloom--': () => BloomFilter,
    MBbloomCF: () => CuckooFilter,
    'CMSk-TYPE': () => CountMinSketch,
    'TopK-TYPE': () => TopK,
    'TDIS-TYPE': () => TDigest,
  },
};
