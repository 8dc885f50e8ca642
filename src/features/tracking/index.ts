import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { Tracking } from './info.lazy.ts';
import { families } from './tracking.lazy.ts';

const COMMANDS = 'client|caching client|getredir client|tracking client|trackinginfo';

export const tracking: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  info: {
    clients: (engine) => engine.service(Tracking).clientsInfo,
    stats: (engine) => engine.service(Tracking).statsInfo,
  },
};
