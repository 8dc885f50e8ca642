import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';
import { sortFamilies } from './sort.lazy.ts';

const COMMANDS = `
  copy dbsize del exists expire expireat expiretime flushall flushdb keys move object|encoding object|freq
  object|idletime object|refcount persist pexpire pexpireat pexpiretime pttl randomkey rename renamenx scan swapdb
  touch ttl type unlink`;

export const keys: Feature = {
  families: [lazyFamily(COMMANDS, () => families), lazyFamily('sort sort_ro', () => sortFamilies)],
};
