import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { publishKeyEvents } from './notifications.ts';
import { families } from './pubsub.lazy.ts';

const COMMANDS = `
  psubscribe publish pubsub|channels pubsub|numpat pubsub|numsub pubsub|shardchannels pubsub|shardnumsub
  punsubscribe spublish ssubscribe subscribe sunsubscribe unsubscribe`;

export const pubsub: Feature = { families: [lazyFamily(COMMANDS, () => families)], attach: publishKeyEvents };
