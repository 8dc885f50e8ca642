import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';

const COMMANDS = `
  blmove blmpop blpop brpop brpoplpush lindex linsert llen lmove lmpop lpop lpos lpush lpushx lrange lrem lset
  ltrim rpop rpoplpush rpush rpushx`;

export const lists: Feature = { families: [lazyFamily(COMMANDS, () => families)] };
