import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';

const COMMANDS = `
  xack xackdel xadd xautoclaim xcfgset xclaim xdel xdelex xgroup|create xgroup|createconsumer xgroup|delconsumer
  xgroup|destroy xgroup|setid xidmprecord xinfo|consumers xinfo|groups xinfo|stream xlen xnack xpending xrange
  xread xreadgroup xrevrange xsetid xtrim`;

export const streams: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
};
