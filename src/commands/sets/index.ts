import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';

const COMMANDS = `
  sadd scard sdiff sdiffstore sinter sintercard sinterstore sismember smembers smismember smove spop srandmember
  srem sscan sunion sunionstore`;

export const sets: Feature = { families: [lazyFamily(COMMANDS, () => families)] };
