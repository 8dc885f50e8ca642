import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as config from './config.ts';

export const configCommands: Feature = { families: [family('server', config)] };
