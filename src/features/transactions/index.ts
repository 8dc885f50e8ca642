import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as multi from './multi.ts';
import { Watches } from './watches.ts';

export const transactions: Feature = {
  families: [family('transactions', multi)],
  attach(engine) {
    engine.describing.on((section, add) => {
      if (section !== 'clients') return;
      const { clientCount, keyCount } = engine.service(Watches);
      add({ watching_clients: clientCount, total_watched_keys: keyCount });
    });
  },
};
