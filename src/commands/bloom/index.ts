import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as adding from './adding.ts';
import * as asking from './asking.ts';
import * as chunks from './chunks.ts';

export const bloom: Feature = { families: [family('bf', adding, asking, chunks)] };
