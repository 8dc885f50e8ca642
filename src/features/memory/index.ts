import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { HARMLESS_BYTES } from '../../platform/heap.ts';
import { MemoryCap } from './cap.ts';
import * as commands from './commands.ts';
import { MemoryReport } from './report.ts';
import { Peak, usedMemory } from './usage.ts';

export const memory: Feature = {
  families: [family('server', commands)],
  attach(engine) {
    engine.config.follow(['maxmemory'], () => {
      if (engine.settings.maxmemory > 0) engine.service(MemoryCap);
    });
    const watchHeap = (): void => {
      if (usedMemory(engine) >= HARMLESS_BYTES) engine.service(MemoryCap).watchHeap();
    };
    engine.store.heapGrew.on(watchHeap);
    engine.tick.on(watchHeap);
    engine.service(Peak);
    engine.statsReset.on(() => {
      engine.store.arena.reclaimedCount = 0;
    });
    engine.describing.on((section, add) => {
      if (section === 'memory') add(engine.service(MemoryReport).info());
    });
  },
};
