import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as basics from './basics.ts';

export const strings: Feature = { families: [family('string', basics)] };
