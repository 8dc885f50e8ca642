import { family } from '../../engine/command.ts';
import * as arrays from './commands/arrays.ts';
import * as deleting from './commands/deleting.ts';
import * as getting from './commands/getting.ts';
import * as inspecting from './commands/inspecting.ts';
import * as scalars from './commands/scalars.ts';
import * as setting from './commands/setting.ts';

export { JsonDocument } from './document.ts';

export const families = [family('json', setting, getting, deleting, inspecting, scalars, arrays)];
