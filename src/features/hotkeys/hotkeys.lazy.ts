import { family } from '../../engine/command.ts';
import * as commands from './commands.ts';

export const families = [family('server', commands)];
