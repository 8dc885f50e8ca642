import { family } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { replicationInfo } from './info.ts';
import type { Link } from './link.ts';
import { Replication } from './replication.ts';
import * as roleCommands from './role-commands.ts';
import * as syncCommands from './sync-commands.ts';
import * as waitCommand from './wait-command.ts';

export const replication: Feature = {
  families: [family('server', roleCommands, syncCommands), family('generic', waitCommand)],
  attach(engine) {
    const { config, settings } = engine;
    // Otherwise a primary has no use for it until a command asks.
    config.follow(['min-replicas-to-write'], () => {
      if (settings.replicaof !== undefined || settings['min-replicas-to-write'] > 0) engine.service(Replication);
    });
    engine.describing.on((section, add) => add(replicationInfo(engine, section)));
  },
  start: async (engine) => linkOf(engine)?.start(),
  stop: async (engine) => linkOf(engine)?.stop(),
};

function linkOf(engine: Engine): Link | undefined {
  return engine.role === 'replica' ? engine.service(Replication).link : undefined;
}
