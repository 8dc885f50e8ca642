/** RedisTimeSeries. Every server loads this manifest, and the rest only when a series is first used. */
import { lazyFamily } from '../../engine/command.ts';
import type { Module } from '../../engine/module.ts';
import { families, TimeSeries } from './module.lazy.ts';
import { OPTIONS } from './options.lazy.ts';

const COMMANDS = `
  ts.create ts.alter ts.createrule ts.deleterule ts.add ts.madd ts.incrby ts.decrby ts.del
  ts.get ts.range ts.revrange ts.info ts.mget ts.mrange ts.mrevrange ts.queryindex`;

export const timeSeries: Module = {
  listing: { name: 'timeseries', version: 80800, options: ['handle-io-errors'] },
  files: ['redistimeseries'],
  families: [lazyFamily(COMMANDS, () => families)],
  categories: { timeseries: 'timeseries' },
  types: { 'TSDB-TYPE': () => TimeSeries },
  options: () => OPTIONS,
};
