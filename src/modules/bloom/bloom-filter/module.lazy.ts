import { family } from '../../../engine/command.ts';
import * as adding from './commands/adding.ts';
import * as asking from './commands/asking.ts';
import * as chunks from './commands/chunks.ts';

export { BloomFilter } from './bloom-filter.ts';

export const bloomFamilies = [family('bf', adding, asking, chunks)];
