import { type Family, family } from '../../engine/command.ts';
import * as multi from './multi.ts';

export const families: readonly Family[] = [family('transactions', multi)];
