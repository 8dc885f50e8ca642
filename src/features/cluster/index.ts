import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families, join, Router } from './cluster.lazy.ts';

const COMMANDS = `
  asking cluster|addslots cluster|addslotsrange cluster|bumpepoch cluster|count-failure-reports
  cluster|countkeysinslot cluster|delslots cluster|delslotsrange cluster|failover cluster|flushslots
  cluster|forget cluster|getkeysinslot cluster|help cluster|info cluster|keyslot cluster|links cluster|meet
  cluster|migration cluster|myid cluster|myshardid cluster|nodes cluster|replicas cluster|replicate cluster|reset
  cluster|saveconfig cluster|set-config-epoch cluster|setslot cluster|shards cluster|slaves cluster|slot-stats
  cluster|slots cluster|syncslots readonly readwrite trimslots`;

export const cluster: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  attach(engine) {
    if (engine.settings['cluster-enabled']) join(engine);
  },
  async stop(engine) {
    if (engine.mode === 'cluster') engine.service(Router).leave();
  },
};
