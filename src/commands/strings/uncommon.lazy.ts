/** What few clients use, and is long enough to be worth leaving out of every first command's chunk. */
import { type Family, family } from '../../engine/command.ts';
import * as increx from './increx.ts';
import * as lcs from './lcs.ts';

export const uncommonFamilies: readonly Family[] = [family('string', increx, lcs)];
