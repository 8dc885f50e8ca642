import { type Family, family } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import * as commands from './commands.ts';
import { infoFields } from './description.ts';
import { Watch } from './watch.ts';

/** What a sentinel shares with a server that holds data. */
const SHARED_COMMAND =
  /^(p?(un)?subscribe|ping|auth|hello|info|shutdown|(acl|command|resplica|client(?!\|no-touch))(\|.+)?)$/;

const sentinel: Feature = {
  families: [family('sentinel', commands)],
  info: { sentinel: (engine) => infoFields(engine.service(Watch)) },
  attach(engine) {
    const watch = engine.service(Watch);
    engine.tick.on(() => watch.announceOutages());
    engine.mode = 'sentinel';
  },
};

/** Makes a sentinel of a server's features, by taking away nearly all of their commands. */
export function asSentinel(features: readonly Feature[]): Feature[] {
  return [sentinel, ...features.map((feature) => ({ ...feature, families: feature.families?.map(shared) ?? [] }))];
}

function shared(all: Family): Family {
  return { ...all, names: all.names.filter((name) => SHARED_COMMAND.test(name)) };
}
