import { family } from '../engine/command.ts';
import type { Feature } from '../engine/feature.ts';
import { persistenceInfo } from './info.ts';
import * as keyCommands from './key-commands.ts';
import { Persistence } from './persistence.ts';
import * as restoreAsking from './restore-asking.ts';
import * as saveCommands from './save-commands.ts';
import * as waitCommand from './wait-command.ts';

export const persistence: Feature = {
  families: [family('server', saveCommands, restoreAsking), family('generic', keyCommands, waitCommand)],
  attach(engine) {
    engine.service(Persistence).attach();
    engine.describing.on((section, add) => {
      if (section === 'persistence') add(persistenceInfo(engine));
    });
  },
  start: (engine) => engine.service(Persistence).start(),
  stop: async (engine) => engine.service(Persistence).stop(),
};
