import { family } from '../engine/command.ts';
import type { Feature } from '../engine/feature.ts';
import { replicationInfo } from './info.ts';
import { Replication } from './replication.ts';
import * as roleCommands from './role-commands.ts';
import * as syncCommands from './sync-commands.ts';
import * as waitCommand from './wait-command.ts';

export { Replication };

export const replication: Feature = {
  families: [family('server', roleCommands, syncCommands), family('generic', waitCommand)],
  attach(engine) {
    engine.service(Replication);
    engine.describing.on((section, add) => add(replicationInfo(engine, section)));
  },
  start: async (engine) => engine.service(Replication).link?.start(),
  stop: async (engine) => engine.service(Replication).link?.stop(),
};
