/** The commands for whoever runs the server: configuring it, pausing it, asking what it can do, and stopping it. */
import { lazyFamily } from '../../engine/command.ts';
import { Pause } from '../../engine/common.lazy.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './administration.lazy.ts';
import { Shutdown } from './info.lazy.ts';

const COMMANDS = `
  client|pause client|unpause command command|count command|docs command|getkeys command|getkeysandflags
  command|info command|list config|get config|resetstat config|rewrite config|set lolwut module|list module|load
  module|loadex module|unload shutdown`;

export const administration: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  info: { server: (engine) => engine.service(Shutdown).info },
  reset: (engine) => engine.service(Pause).end('client'),
};
