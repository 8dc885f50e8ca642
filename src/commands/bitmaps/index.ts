import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as bitfield from './bitfield.ts';
import * as bitop from './bitop.ts';
import * as bits from './bits.ts';

export const bitmaps: Feature = { families: [family('bitmap', bits, bitop, bitfield)] };
