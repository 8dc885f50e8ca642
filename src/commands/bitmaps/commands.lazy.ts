import { type Family, family } from '../../engine/command.ts';
import * as bitfield from './bitfield.ts';
import * as bitop from './bitop.ts';
import * as bits from './bits.ts';

export const families: readonly Family[] = [family('bitmap', bits, bitop, bitfield)];
