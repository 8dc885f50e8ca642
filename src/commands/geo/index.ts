import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as positions from './positions.ts';
import * as searches from './searches.ts';

export const geo: Feature = { families: [family('geo', positions, searches)] };
