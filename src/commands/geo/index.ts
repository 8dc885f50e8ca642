import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';

const COMMANDS = `
  geoadd geodist geohash geopos georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch
  geosearchstore`;

export const geo: Feature = { families: [lazyFamily(COMMANDS, () => families)] };
