import { type Family, family } from '../../engine/command.ts';
import * as counters from './counters.ts';
import * as get from './get.ts';
import * as ranges from './ranges.ts';
import * as set from './set.ts';
import * as setMany from './set-many.ts';

export const families: readonly Family[] = [family('string', get, set, setMany, counters, ranges)];
