import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { MemoryCap } from './cap.ts';
import * as commands from './commands.ts';
import { MemoryReport } from './report.ts';

export const memory: Feature = {
  families: [family('server', commands)],
  attach(engine) {
    engine.service(MemoryCap);
    engine.service(MemoryReport);
  },
};
