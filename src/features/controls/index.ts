/** The test controls, as the RESPLICA command offers them to a client in any language. */
import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './commands.lazy.ts';
import { Hosting } from './host.ts';

const COMMANDS = `
  resplica|checkpoint resplica|clock resplica|fault resplica|offline resplica|reset resplica|restart resplica|restore
  resplica|snapshot resplica|spawn`;

/** It starts last, when the settings hold the port that the server took. */
export const controls: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  async start(engine) {
    engine.service(Hosting).startingSettings = engine.config.copyOfValues();
  },
};
