import { family } from '../../../engine/command.ts';
import * as commands from './commands.ts';

export { CountMinSketch } from './count-min-sketch.ts';

export const countMinFamilies = [family('cms', commands)];
