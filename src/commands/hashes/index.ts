import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as combined from './combined.ts';
import * as expiry from './expiry.ts';
import * as reading from './reading.ts';
import * as writing from './writing.ts';

export const hashes: Feature = { families: [family('hash', reading, writing, expiry, combined)] };
