import { type Family, family } from '../../engine/command.ts';
import * as roleCommands from './role-commands.ts';
import * as syncCommands from './sync-commands.ts';
import * as waitCommand from './wait-command.ts';

export { Replication } from './replication.ts';

export const families: readonly Family[] = [
  family('server', roleCommands, syncCommands),
  family('generic', waitCommand),
];
