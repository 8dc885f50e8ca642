/** MIGRATE: moving keys to another server. */
import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as migrate from './migrate.ts';
import { Migrations } from './migrations.ts';

export const migration: Feature = {
  families: [family('generic', migrate)],
  attach(engine) {
    engine.describing.on((section, add) => {
      // Each MIGRATE opens its own connection, and closes it.
      if (section === 'stats') add({ migrate_cached_sockets: 0 });
    });
  },
  async stop(engine) {
    engine.service(Migrations).abort();
  },
};
