import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as combining from './combining.ts';
import * as members from './members.ts';

export const sets: Feature = { families: [family('set', members, combining)] };
