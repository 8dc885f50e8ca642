import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as browsing from './browsing.ts';
import * as combinations from './combinations.ts';
import * as members from './members.ts';
import * as pops from './pops.ts';
import * as ranges from './ranges.ts';

export const sortedSets: Feature = { families: [family('sorted-set', members, ranges, pops, combinations, browsing)] };
