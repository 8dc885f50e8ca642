import { family } from '../../engine/command.ts';
import * as aggregating from './commands/aggregating.ts';
import * as config from './commands/config.ts';
import * as defining from './commands/defining.ts';
import * as info from './commands/info.ts';
import * as inspecting from './commands/inspecting.ts';
import * as searching from './commands/searching.ts';
import * as spelling from './commands/spelling.ts';
import * as suggesting from './commands/suggesting.ts';

export { Catalog } from './indexes/catalog.ts';
export { infoSectionsOf } from './indexes/statistics.ts';
export { Dictionaries } from './suggestions/dictionaries.ts';
export { Suggestions } from './suggestions/suggestions.ts';

export const families = [
  family('search', defining, info, inspecting, config, searching, aggregating, suggesting, spelling),
];
