import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { bufferInfo, persistenceInfo } from './info.lazy.ts';
import { PersistenceOnDemand } from './on-demand.ts';
import { families } from './persistence.lazy.ts';

const COMMANDS = 'bgrewriteaof bgsave dump lastsave restore restore-asking save waitaof';

export const persistence: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  info: { persistence: (engine) => persistenceInfo(engine), memory: (engine) => bufferInfo(engine) },
  attach: (engine) => engine.service(PersistenceOnDemand).listen(),
  start: async (engine) => engine.service(PersistenceOnDemand).attached?.start(),
  stop: async (engine) => engine.service(PersistenceOnDemand).stop(),
};
