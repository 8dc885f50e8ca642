import { family } from '../../../engine/command.ts';
import * as asking from './commands/asking.ts';
import * as chunks from './commands/chunks.ts';
import * as editing from './commands/editing.ts';

export { CuckooFilter } from './cuckoo-filter.ts';

export const cuckooFamilies = [family('cf', editing, asking, chunks)];
