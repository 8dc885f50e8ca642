import { type Family, family } from '../../engine/command.ts';
import * as counting from './counting.ts';
import * as debug from './debug.ts';
import * as selfTest from './self-test.ts';

export const families: readonly Family[] = [family('hyperloglog', counting, debug, selfTest)];
