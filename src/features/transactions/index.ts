import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { Watches } from './info.lazy.ts';
import { families } from './transactions.lazy.ts';

const COMMANDS = 'discard exec multi unwatch watch';

export const transactions: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  info: {
    clients(engine) {
      const { clientCount, keyCount } = engine.service(Watches);
      return { watching_clients: clientCount, total_watched_keys: keyCount };
    },
  },
};
