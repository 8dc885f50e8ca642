import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';
import { uncommonFamilies } from './uncommon.lazy.ts';

const COMMANDS = `
  append decr decrby delex digest get getdel getex getrange getset incr incrby incrbyfloat mget mset
  msetex msetnx psetex set setex setnx setrange strlen substr`;

export const strings: Feature = {
  families: [lazyFamily(COMMANDS, () => families), lazyFamily('increx lcs', () => uncommonFamilies)],
};
