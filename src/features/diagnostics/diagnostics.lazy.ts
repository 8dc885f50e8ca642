import { type Family, family } from '../../engine/command.ts';
import * as debug from './debug/debug.ts';
import * as latency from './latency.ts';
import * as observing from './observing.ts';

export const families: readonly Family[] = [family('server', observing, latency, debug)];
