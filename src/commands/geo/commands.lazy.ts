import { type Family, family } from '../../engine/command.ts';
import * as positions from './positions.ts';
import * as searches from './searches.ts';

export const families: readonly Family[] = [family('geo', positions, searches)];
