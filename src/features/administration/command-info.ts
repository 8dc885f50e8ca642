/** A command's entry in COMMAND INFO, by which cluster clients route requests. */

import { setOf, statusSet } from '../../commands/shared/trees.ts';
import { categoriesOf } from '../../engine/categories.ts';
import { type Command, Flag, type FlagName } from '../../engine/command.ts';
import type { KeySpec } from '../../engine/key-specs.ts';
import type { Tree } from '../../protocol/reply.ts';

const SHOWN_FLAGS = (Object.keys(Flag) as FlagName[]).filter((name) => Flag[name] < Flag.may_replicate);

export function commandInfo(command: Command): Tree {
  const { shownName, arity, spec, subcommands } = command;
  const keys = spec.keys ?? [];
  const { first, last, step, isMovable } = simpleRange(keys);
  const flags: string[] = SHOWN_FLAGS.filter((flag) => spec.flags.includes(flag));
  if (spec.module !== undefined)
    flags.splice(flags.filter((flag) => Flag[flag as FlagName] < Flag.pubsub).length, 0, 'module');
  // Redis lists it before the last of the flags.
  if (isMovable) flags.splice(flags.includes('allow_busy') ? -1 : flags.length, 0, 'movablekeys');
  return [
    shownName,
    arity,
    statusSet(flags),
    first,
    last,
    step,
    statusSet(categoriesOf(command).map((category) => `@${category}`)),
    setOf(spec.tips ?? []),
    setOf(keys.map(keySpec)),
    subcommands === undefined ? setOf([]) : [...subcommands.values()].map(commandInfo),
  ];
}

/** The form that came before key specs: one range. Keys that it cannot express make the command's keys "movable". */
function simpleRange(keys: readonly KeySpec[]): { first: number; last: number; step: number; isMovable: boolean } {
  const range = { first: 0, last: 0, step: 0, isMovable: false };
  for (const { begin, find, flags } of keys) {
    if (flags.includes('incomplete')) range.isMovable = true;
    if (begin === 'unknown' || find === 'unknown' || !('index' in begin) || 'counted' in find) {
      range.isMovable = true;
    } else if (range.first !== 0 && range.last !== begin.index - 1) {
      range.isMovable = true;
    } else {
      range.first ||= begin.index;
      range.last = find.last < 0 ? find.last : begin.index + find.last;
      range.step = find.step;
    }
  }
  return range;
}

function keySpec({ flags, begin, find }: KeySpec): Tree {
  return { flags: statusSet(flags), begin_search: beginSearch(begin), find_keys: findKeys(find) };
}

function beginSearch(begin: KeySpec['begin']): Tree {
  if (begin === 'unknown') return { type: 'unknown', spec: {} };
  if ('index' in begin) return { type: 'index', spec: { index: begin.index } };
  return { type: 'keyword', spec: { keyword: begin.keyword, startfrom: begin.from } };
}

function findKeys(find: KeySpec['find']): Tree {
  if (find === 'unknown') return { type: 'unknown', spec: {} };
  if ('counted' in find) return { type: 'keynum', spec: { keynumidx: 0, firstkey: 1, keystep: find.step } };
  return { type: 'range', spec: { lastkey: find.last, keystep: find.step, limit: find.share } };
}
