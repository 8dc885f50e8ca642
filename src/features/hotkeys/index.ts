/** HOTKEYS: which keys cost the most time and traffic. Nothing is loaded or counted until it is started. */
import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families } from './hotkeys.lazy.ts';
import { LatestSession } from './latest-session.ts';

const COMMANDS = 'hotkeys|get hotkeys|reset hotkeys|start hotkeys|stop';

export const hotkeys: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  info: { hotkeys: (engine) => engine.service(LatestSession).session?.info() ?? {} },
  reset: (engine) => engine.service(LatestSession).replace(undefined),
};
