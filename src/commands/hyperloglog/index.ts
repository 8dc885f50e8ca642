import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as counting from './counting.ts';
import * as debug from './debug.ts';

export const hyperloglog: Feature = { families: [family('hyperloglog', counting, debug)] };
