import { type Family, family } from '../../engine/command.ts';
import * as run from './commands/run.ts';
import * as scriptCommands from './commands/script.ts';

export const families: readonly Family[] = [family('scripting', run, scriptCommands)];
