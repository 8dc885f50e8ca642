/** Whether a user may make a request: first the command, then each of its keys, then each of its channels. */
import { type Command, Flag } from '../../engine/command.ts';
import { type KeyFlag, keysOf } from '../../engine/key-specs.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { READ, type Selector, WRITE } from './selector.ts';
import type { User } from './user.ts';

export interface Denial {
  readonly reason: 'command' | 'key' | 'channel';
  /** Where the key or channel stands in the request. */
  readonly index: number;
}

export const COMMAND_DENIED: Denial = { reason: 'command', index: 0 };

const STAGES: readonly Denial['reason'][] = ['command', 'key', 'channel'];
const RIGHTS: Partial<Record<KeyFlag, number>> = { access: READ, insert: WRITE, update: WRITE, delete: WRITE };
/** How many words after the name are channels. Leaving a channel is always allowed. */
const CHANNEL_COUNTS: ReadonlyMap<string, number> = new Map([
  ['publish', 1],
  ['spublish', 1],
  ['subscribe', Infinity],
  ['ssubscribe', Infinity],
  ['psubscribe', Infinity],
]);

/** If every selector refuses, the one that got furthest gives the reason. */
export function denialFor(user: User, command: Command, argv: readonly Slice[]): Denial | undefined {
  let furthest = selectorDenial(user.root, command, argv);
  if (furthest === undefined) return undefined;
  for (const selector of user.extras) {
    const denial = selectorDenial(selector, command, argv);
    if (denial === undefined) return undefined;
    const lead: number = STAGES.indexOf(denial.reason) - STAGES.indexOf(furthest.reason);
    if ((lead || denial.index - furthest.index) > 0) furthest = denial;
  }
  return furthest;
}

export function selectorDenial(selector: Selector, command: Command, argv: readonly Slice[]): Denial | undefined {
  if (!(command.flags & Flag.no_auth) && !selector.allowsCommand(command, argv)) return COMMAND_DENIED;
  if (selector.keys !== 'all') {
    for (const { index, flags } of keysOf(command, argv)) {
      const needed = flags.reduce((rights, flag) => rights | (RIGHTS[flag] ?? 0), 0);
      if (!flags.includes('not_key') && !selector.allowsKey(argv[index], needed)) return { reason: 'key', index };
    }
  }
  const last = Math.min(CHANNEL_COUNTS.get(command.name) ?? 0, argv.length - 1);
  for (let index = 1; index <= last; index++) {
    if (!selector.allowsChannel(argv[index], command.name === 'psubscribe')) return { reason: 'channel', index };
  }
  return undefined;
}

/** The name of the command, key or channel that was refused. */
export function objectOf({ reason, index }: Denial, command: Command, argv: readonly Slice[]): string {
  return reason === 'command' ? command.name : argv[index].toString();
}

export function explanation(userName: string, { reason }: Denial, object: string): string {
  return `User ${userName} has no permissions to ${reason === 'command' ? 'run' : 'access'} the '${object}' ${reason}`;
}
