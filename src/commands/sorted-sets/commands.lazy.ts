import { type Family, family } from '../../engine/command.ts';
import * as browsing from './browsing.ts';
import * as combinations from './combinations.ts';
import * as members from './members.ts';
import * as pops from './pops.ts';
import * as ranges from './ranges.ts';

export const families: readonly Family[] = [family('sorted-set', members, ranges, pops, combinations, browsing)];
