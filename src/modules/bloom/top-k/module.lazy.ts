import { family } from '../../../engine/command.ts';
import * as commands from './commands.ts';

export { TopK } from './top-k.ts';

export const topKFamilies = [family('topk', commands)];
