import type { Call } from '../../engine/call.ts';
import { type CommandSpec, type Declaration, subcommand } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { StoredKey } from '../../store/stored-key.ts';
import { ReplyError } from '../../util/reply-error.ts';

const SWITCHING_NOTE =
  'Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.';
const NO_FREQUENCY = new ReplyError(
  `ERR An LFU maxmemory policy is not selected, access frequency not tracked. ${SWITCHING_NOTE}`,
);
const NO_IDLE_TIME = new ReplyError(
  `ERR An LFU maxmemory policy is selected, idle time not tracked. ${SWITCHING_NOTE}`,
);

export const encoding = inspection(
  { syntax: 'OBJECT ENCODING key', summary: 'Names the form in which the value is stored.', since: '2.2.3' },
  ({ reply }, stored) => reply.bulk(stored.encoding),
);

export const freq = inspection(
  { syntax: 'OBJECT FREQ key', summary: 'Returns the logarithmic count of uses that LFU keeps.', since: '4.0.0' },
  ({ engine: { store }, reply }, { stamp }) => {
    if (!store.usage.countsFrequency) throw NO_FREQUENCY;
    reply.integer(store.usage.frequency(stamp));
  },
);

export const idletime = inspection(
  { syntax: 'OBJECT IDLETIME key', summary: 'Returns the seconds since the key was last used.', since: '2.2.3' },
  ({ engine: { store }, reply }, { stamp }) => {
    if (store.usage.countsFrequency) throw NO_IDLE_TIME;
    reply.integer(Math.floor(store.usage.idleMs(stamp) / 1000));
  },
);

export const refcount = inspection(
  { syntax: 'OBJECT REFCOUNT key', summary: 'Counts the keys that share the value: always one.', since: '2.2.3' },
  ({ reply }) => reply.integer(1),
);

/** Looks at a key without updating its LRU or LFU data. A missing key gives null. */
function inspection(
  about: Pick<CommandSpec, 'syntax' | 'summary' | 'since'>,
  answer: (call: Call, stored: StoredKey) => void,
): Declaration {
  return subcommand({
    ...about,
    arity: 3,
    flags: ['readonly'],
    keys: [keyAt(2, 'RO')],
    tips: ['nondeterministic_output'],
    run(call, args) {
      // It counts as a hit or a miss, but Redis sends no `keymiss` notification for it.
      const stored = call.db.lookup(args.next(), 'silent');
      call.engine.store.stats[stored === undefined ? 'misses' : 'hits']++;
      if (stored === undefined) call.reply.null();
      else answer(call, stored);
    },
  });
}
