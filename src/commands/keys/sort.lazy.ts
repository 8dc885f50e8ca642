/** SORT is apart from the other commands on keys, since it brings the code of every collection with it. */
import { type Family, family } from '../../engine/command.ts';
import * as sort from './sort.ts';

export const sortFamilies: readonly Family[] = [family('generic', sort)];
