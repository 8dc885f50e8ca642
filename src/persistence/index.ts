import { command, family } from '../engine/command.ts';
import type { Feature } from '../engine/feature.ts';
import { persistenceInfo } from './info.ts';
import * as keyCommands from './key-commands.ts';
import { Persistence } from './persistence.ts';
import * as saveCommands from './save-commands.ts';
import * as waitCommand from './wait-command.ts';

/** Redis files this twin of RESTORE under another group. A cluster's AOF has it for each key that migrated in. */
const restoreAsking = command({
  ...keyCommands.restore.spec,
  syntax: keyCommands.restore.spec.syntax.replace('RESTORE', 'RESTORE-ASKING'),
  summary: 'Does as RESTORE does, for a key on its way from another node of a cluster.',
  since: '3.0.0',
  flags: ['write', 'denyoom', 'asking'],
});

export const persistence: Feature = {
  families: [family('server', saveCommands, { restoreAsking }), family('generic', keyCommands, waitCommand)],
  attach(engine) {
    engine.service(Persistence).attach();
    engine.describing.on((section, add) => {
      if (section === 'persistence') add(persistenceInfo(engine));
    });
  },
  start: (engine) => engine.service(Persistence).start(),
  stop: async (engine) => engine.service(Persistence).stop(),
};
