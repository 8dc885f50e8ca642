import { type Family, family } from '../../engine/command.ts';
import * as editing from './editing.ts';
import * as moving from './moving.ts';
import * as popping from './popping.ts';
import * as pushing from './pushing.ts';
import * as reading from './reading.ts';

export const families: readonly Family[] = [family('list', pushing, popping, moving, reading, editing)];
