/** Vector sets. Every server loads this manifest, and the rest only when a set is first used. */
import { lazyFamily } from '../../engine/command.ts';
import type { Module } from '../../engine/module.ts';
import { families, VectorSet } from './module.lazy.ts';

const COMMANDS = 'vadd vrem vsetattr vsim vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange';

export const vectorSets: Module = {
  listing: { name: 'vectorset', version: 1, options: ['handle-io-errors', 'handle-repl-async-load'] },
  files: ['vset'],
  families: [lazyFamily(COMMANDS, () => families)],
  types: { vectorset: () => VectorSet },
};
