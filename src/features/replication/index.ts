import { lazyFamily } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { sections } from './info.lazy.ts';
import type { Link } from './link.ts';
import { families, Replication } from './replication.lazy.ts';

const COMMANDS = 'failover psync replconf replicaof role slaveof sync wait';

export const replication: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  get info() {
    return sections;
  },
  attach(engine) {
    const { config, settings } = engine;
    if (settings.replicaof !== undefined) engine.service(Replication).beginAsReplica(settings.replicaof);
    config.follow(['min-replicas-to-write'], () => {
      if (settings['min-replicas-to-write'] > 0) engine.service(Replication).followSettings();
    });
  },
  start: async (engine) => linkOf(engine)?.start(),
  stop: async (engine) => linkOf(engine)?.stop(),
};

function linkOf(engine: Engine): Link | undefined {
  return engine.role === 'replica' ? engine.service(Replication).link : undefined;
}
