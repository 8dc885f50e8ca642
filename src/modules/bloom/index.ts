/** RedisBloom's Bloom filters. Every server loads this manifest, and the rest only when a filter is first used. */
import { lazyFamily } from '../../engine/command.ts';
import type { Module } from '../../engine/module.ts';
import { BloomFilter, families } from './module.lazy.ts';

const COMMANDS = 'bf.reserve bf.add bf.madd bf.insert bf.exists bf.mexists bf.card bf.info bf.scandump bf.loadchunk';

export const bloom: Module = {
  families: [lazyFamily(COMMANDS, () => families)],
  categories: { bf: 'bloom' },
  types: { 'MBbloom--': () => BloomFilter },
};
