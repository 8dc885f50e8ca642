import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as commands from './commands.ts';
import { Tracking } from './tracking.ts';

export const tracking: Feature = {
  families: [family('connection', commands)],
  attach(engine) {
    engine.describing.on((section, add) => add(engine.service(Tracking).info(section)));
  },
};
