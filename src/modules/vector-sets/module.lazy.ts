import { family } from '../../engine/command.ts';
import * as editing from './commands/editing.ts';
import * as reading from './commands/reading.ts';
import * as similarity from './commands/similarity.ts';

export { VectorSet } from './vector-set.ts';

export const families = [family('module', editing, reading, similarity)];
