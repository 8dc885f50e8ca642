/** Seeing what the server does: INFO, MONITOR, the slow log, the latency monitor and DEBUG. */
import { family } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { Housekeeping } from '../../engine/housekeeping.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { LatencyEvents } from '../../engine/ports/latency-events.ts';
import * as debug from './debug/debug.ts';
import * as info from './info.ts';
import { InfoSections } from './info-sections.ts';
import * as latency from './latency.ts';
import * as observing from './observing.ts';
import { Rates } from './rates.ts';
import { SlowLog } from './slow-log.ts';
import { Timing } from './timing.ts';

export const diagnostics: Feature = {
  families: [family('server', info, observing, latency, debug)],
  attach(engine) {
    engine.service(Timing);
    engine.service(Rates);
    engine.describing.on((section, add) => {
      add(engine.service(InfoSections).fields(section));
      if (section === 'stats') add(engine.service(SlowLog).totals());
    });
    engine.serverReset.on(() => startAfresh(engine));
  },
};

function startAfresh(engine: Engine): void {
  engine.service(SlowLog).entries.clear();
  engine.service(LatencyEvents).histories.clear();
  engine.service(Housekeeping).expiresActively = true;
  engine.isTickPaused = false;
  engine.scriptsMayRunAnything = false;
  engine.service(Durability).verifiesPayloads = true;
}
