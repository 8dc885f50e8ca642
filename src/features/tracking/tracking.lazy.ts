import { type Family, family } from '../../engine/command.ts';
import * as commands from './commands.ts';

export const families: readonly Family[] = [family('connection', commands)];
