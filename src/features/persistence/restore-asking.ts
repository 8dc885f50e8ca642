import { command } from '../../engine/command.ts';
import { restore } from './key-commands.ts';

/** Redis files this twin of RESTORE under another group. A cluster's AOF has it for each key that migrated in. */
export const restoreAsking = command({
  ...restore.spec,
  syntax: restore.spec.syntax.replace('RESTORE', 'RESTORE-ASKING'),
  summary: 'Does as RESTORE does, for a key on its way from another node of a cluster.',
  since: '3.0.0',
  flags: ['write', 'denyoom', 'asking'],
});
