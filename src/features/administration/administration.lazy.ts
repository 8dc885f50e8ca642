import { type Family, family } from '../../engine/command.ts';
import * as catalogue from './catalogue.ts';
import * as config from './config.ts';
import * as lolwut from './lolwut.ts';
import * as modules from './modules.ts';
import * as pause from './pause.ts';
import * as shutdown from './shutdown.ts';

export const families: readonly Family[] = [
  family('server', catalogue, config, shutdown, modules, lolwut),
  family('connection', pause),
];
