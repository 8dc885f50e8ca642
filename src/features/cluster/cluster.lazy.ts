import { type Family, family } from '../../engine/command.ts';
import * as administration from './administration.ts';
import * as reports from './reports.ts';
import * as session from './session.ts';
import * as slotStats from './slot-stats.ts';
import * as trimSlots from './trim-slots.ts';

export { join } from './join.ts';
export { Router } from './router.ts';

export const families: readonly Family[] = [
  family('cluster', reports, slotStats, administration, session),
  family('server', trimSlots),
];
