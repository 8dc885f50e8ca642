import { family } from '../../engine/command.ts';
import * as aggregating from './commands/aggregating.ts';
import * as appending from './commands/appending.ts';
import * as reading from './commands/reading.ts';
import * as searching from './commands/searching.ts';
import * as writing from './commands/writing.ts';

export { ArrayValue } from './array-value.ts';

export const families = [family('array', reading, writing, appending, searching, aggregating)];
