import { type Family, family } from '../../engine/command.ts';
import * as keyCommands from './key-commands.ts';
import * as restoreAsking from './restore-asking.ts';
import * as saveCommands from './save-commands.ts';
import * as waitCommand from './wait-command.ts';

export { Persistence } from './persistence.ts';

export const families: readonly Family[] = [
  family('server', saveCommands, restoreAsking),
  family('generic', keyCommands, waitCommand),
];
