import { family } from '../../../engine/command.ts';
import * as asking from './commands/asking.ts';
import * as editing from './commands/editing.ts';

export { TDigest } from './t-digest.ts';

export const tDigestFamilies = [family('tdigest', editing, asking)];
