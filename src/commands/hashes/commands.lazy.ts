import { type Family, family } from '../../engine/command.ts';
import * as combined from './combined.ts';
import * as expiry from './expiry.ts';
import * as reading from './reading.ts';
import * as writing from './writing.ts';

export const families: readonly Family[] = [family('hash', reading, writing, expiry, combined)];
