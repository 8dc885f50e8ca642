import { family, lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './connection.lazy.ts';
import * as session from './session.ts';

const COMMANDS = `
  client|getname client|id client|info client|kill client|list client|no-evict client|no-touch client|reply
  client|setinfo client|setname client|unblock`;

export const connection: Feature = {
  // Every connection begins with the session's commands, so they are in the core.
  families: [family('connection', session), lazyFamily(COMMANDS, () => families)],
};
