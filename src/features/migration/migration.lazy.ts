import { type Family, family } from '../../engine/command.ts';
import * as migrate from './migrate.ts';

export const families: readonly Family[] = [family('generic', migrate)];
