/** FUNCTION is apart from EVAL, since its DUMP and RESTORE bring the RDB codec with them. */
import { type Family, family } from '../../engine/command.ts';
import * as functionCommands from './commands/function.ts';

export const functionFamilies: readonly Family[] = [family('scripting', functionCommands)];
