/** The commands for whoever runs the server: configuring it, pausing it, asking what it can do, and stopping it. */
import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { Pause } from '../../engine/pause.ts';
import * as catalogue from './catalogue.ts';
import * as config from './config.ts';
import * as lolwut from './lolwut.ts';
import * as modules from './modules.ts';
import * as pause from './pause.ts';
import * as shutdown from './shutdown.ts';

export const administration: Feature = {
  families: [family('server', catalogue, config, shutdown, modules, lolwut), family('connection', pause)],
  attach(engine) {
    engine.serverReset.on(() => engine.service(Pause).end('client'));
  },
};
