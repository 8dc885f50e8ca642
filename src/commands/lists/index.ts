import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as editing from './editing.ts';
import * as moving from './moving.ts';
import * as popping from './popping.ts';
import * as pushing from './pushing.ts';
import * as reading from './reading.ts';

export const lists: Feature = { families: [family('list', pushing, popping, moving, reading, editing)] };
