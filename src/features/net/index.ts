import type { Feature } from '../../engine/feature.ts';
import { listenerFields } from './info.lazy.ts';
import { Network } from './network.ts';

export { Network };

export const network: Feature = {
  info: {
    server: (engine) => listenerFields(engine),
    stats: (engine) => ({ evicted_clients: engine.service(Network).connections.evicted }),
  },
  start: (engine) => engine.service(Network).listen(),
  stop: (engine) => engine.service(Network).close(),
};
