/** The commands for whoever runs the server: watching it, pausing it, moving keys off it, and testing against it. */
import { family } from '../../engine/command.ts';
import { Durability } from '../../engine/durability.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { Housekeeping } from '../../engine/housekeeping.ts';
import { LatencyEvents } from '../../engine/latency-events.ts';
import { Pause } from '../../engine/pause.ts';
import * as debug from './debug/debug.ts';
import * as latency from './latency.ts';
import * as lolwut from './lolwut.ts';
import * as migrate from './migrate.ts';
import { Migrations } from './migrations.ts';
import * as modules from './modules.ts';
import * as observing from './observing.ts';
import * as pause from './pause.ts';
import { SlowLog } from './slow-log.ts';
import { Timing } from './timing.ts';

export const operator: Feature = {
  families: [
    family('connection', pause),
    family('generic', migrate),
    family('server', observing, latency, modules, lolwut, debug),
  ],
  attach(engine) {
    engine.service(Timing);
    engine.describing.on((section, add) => {
      // Each MIGRATE opens its own connection, and closes it.
      if (section === 'stats') add({ ...engine.service(SlowLog).totals(), migrate_cached_sockets: 0 });
    });
    engine.serverReset.on(() => startAfresh(engine));
  },
  async stop(engine) {
    engine.service(Migrations).abort();
  },
};

function startAfresh(engine: Engine): void {
  engine.service(Pause).end('client');
  engine.service(SlowLog).entries.clear();
  engine.service(LatencyEvents).histories.clear();
  engine.service(Housekeeping).expiresActively = true;
  engine.isTickPaused = false;
  engine.scriptsMayRunAnything = false;
  engine.service(Durability).verifiesPayloads = true;
}
