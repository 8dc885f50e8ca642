import { lazyFamily } from '../../engine/command.ts';
import type { Feature } from '../../engine/feature.ts';
import { families, keyEventAnnouncer } from './pubsub.lazy.ts';

const COMMANDS = `
  psubscribe publish pubsub|channels pubsub|numpat pubsub|numsub pubsub|shardchannels pubsub|shardnumsub
  punsubscribe spublish ssubscribe subscribe sunsubscribe unsubscribe`;

export const pubsub: Feature = {
  families: [lazyFamily(COMMANDS, () => families)],
  attach(engine) {
    let announcer: ReturnType<typeof keyEventAnnouncer> | undefined;
    engine.config.follow(['notify-keyspace-events'], () => {
      const letters = engine.settings['notify-keyspace-events'];
      if (announcer !== undefined) engine.store.keyspaceEvent.off(announcer);
      announcer = letters === '' ? undefined : keyEventAnnouncer(engine, letters);
      if (announcer !== undefined) engine.store.keyspaceEvent.on(announcer);
    });
  },
};
