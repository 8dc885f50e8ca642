/** Seeing what the server does: INFO, MONITOR, the slow log, the latency monitor and DEBUG. */
import { lazyFamily } from '../../engine/command.ts';
import { Housekeeping, LatencyEvents } from '../../engine/common.lazy.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Feature } from '../../engine/feature.ts';
import { Durability } from '../../engine/ports/durability.ts';
import { families } from './diagnostics.lazy.ts';
import { infoFamilies, SlowLog, sections } from './info.lazy.ts';
import { Rates } from './rates.ts';
import { watchDurations } from './timing.ts';

const COMMANDS = `
  debug latency|doctor latency|graph latency|histogram latency|history latency|latest latency|reset monitor
  slowlog|get slowlog|len slowlog|reset`;

export const diagnostics: Feature = {
  families: [lazyFamily('info time', () => infoFamilies), lazyFamily(COMMANDS, () => families)],
  get info() {
    return sections;
  },
  attach(engine) {
    watchDurations(engine);
    const rates = engine.service(Rates);
    engine.tick.on(() => rates.sample());
    engine.statsReset.on(() => rates.clear());
  },
  reset: startAfresh,
};

function startAfresh(engine: Engine): void {
  engine.service(SlowLog).entries.clear();
  engine.service(LatencyEvents).histories.clear();
  engine.service(Housekeeping).expiresActively = true;
  engine.isTickPaused = false;
  engine.scriptsMayRunAnything = false;
  engine.service(Durability).verifiesPayloads = true;
}
