import { type Family, family } from '../../engine/command.ts';
import * as editing from './editing.ts';
import * as queries from './queries.ts';

export { Enforcement } from './enforcement.ts';
export { configuredUsers, userLines } from './sources.ts';

export const families: readonly Family[] = [family('server', editing, queries)];
