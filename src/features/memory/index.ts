import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { HARMLESS_BYTES } from '../../platform/heap.ts';
import { MemoryReport } from './info.lazy.ts';
import { families, MemoryCap } from './memory.lazy.ts';
import { Peak, usedMemory } from './usage.ts';

const COMMANDS = 'memory|doctor memory|malloc-stats memory|purge memory|stats memory|usage';

export const memory: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  info: {
    memory: (engine) => engine.service(MemoryReport).info(),
    stats: (engine) => engine.service(MemoryReport).counters(),
  },
  attach(engine) {
    let isCapped = false;
    engine.config.follow(['maxmemory', 'maxmemory-policy'], () => {
      const wasCapped = isCapped;
      isCapped = engine.settings.maxmemory > 0;
      if (isCapped || wasCapped) engine.service(MemoryCap).followSettings();
    });
    const watchHeap = (): void => {
      if (usedMemory(engine) >= HARMLESS_BYTES) engine.service(MemoryCap).watchHeap();
    };
    engine.store.heapGrew.on(watchHeap);
    engine.tick.on(watchHeap);
    engine.tick.on(() => engine.service(Peak).update());
    engine.statsReset.on(() => {
      engine.store.arena.reclaimedCount = 0;
    });
  },
};
