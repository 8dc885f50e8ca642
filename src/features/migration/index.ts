/** MIGRATE: moving keys to another server. */
import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './migration.lazy.ts';
import { Migrations } from './migrations.ts';

const COMMANDS = 'migrate';

export const migration: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  // Each MIGRATE opens its own connection, and closes it.
  info: { stats: () => ({ migrate_cached_sockets: 0 }) },
  async stop(engine) {
    engine.service(Migrations).abort();
  },
};
