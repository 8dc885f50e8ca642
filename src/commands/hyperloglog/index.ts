import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';

const COMMANDS = 'pfadd pfcount pfdebug pfmerge pfselftest';

export const hyperloglog: Feature = { families: [lazyFamily(COMMANDS, () => families)] };
