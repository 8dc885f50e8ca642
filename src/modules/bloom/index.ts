import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as adding from './commands/adding.ts';
import * as asking from './commands/asking.ts';
import * as chunks from './commands/chunks.ts';

export const bloom: Feature = { families: [family('bf', adding, asking, chunks)] };
