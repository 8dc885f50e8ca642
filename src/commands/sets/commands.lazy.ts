import { type Family, family } from '../../engine/command.ts';
import * as combining from './combining.ts';
import * as members from './members.ts';

export const families: readonly Family[] = [family('set', members, combining)];
