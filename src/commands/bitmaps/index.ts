import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';

const COMMANDS = 'bitcount bitfield bitfield_ro bitop bitpos getbit setbit';

export const bitmaps: Feature = { families: [lazyFamily(COMMANDS, () => families)] };
