import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { persistenceInfo } from './info.ts';
import * as keyCommands from './key-commands.ts';
import { PersistenceOnDemand } from './on-demand.ts';
import * as restoreAsking from './restore-asking.ts';
import * as saveCommands from './save-commands.ts';
import * as waitCommand from './wait-command.ts';

export const persistence: Feature = {
  families: [family('server', saveCommands, restoreAsking), family('generic', keyCommands, waitCommand)],
  attach(engine) {
    engine.service(PersistenceOnDemand);
    engine.describing.on((section, add) => {
      if (section === 'persistence') add(persistenceInfo(engine));
    });
  },
  start: async (engine) => engine.service(PersistenceOnDemand).attached?.start(),
  stop: async (engine) => engine.service(PersistenceOnDemand).stop(),
};
