import { family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as catalogue from './catalogue.ts';
import * as info from './info.ts';
import { InfoSections } from './info-sections.ts';
import { Rates } from './rates.ts';
import * as shutdown from './shutdown.ts';

export const serverCommands: Feature = {
  families: [family('server', catalogue, info, shutdown)],
  attach(engine) {
    engine.service(Rates);
    engine.describing.on((section, add) => add(engine.service(InfoSections).fields(section)));
  },
};
