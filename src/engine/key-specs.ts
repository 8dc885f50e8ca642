/** Where a command's keys stand among its words, and what it does to them, in the terms of COMMAND INFO. */

import type { Slice } from '../util/bytes/slice.ts';
import { parseInt64 } from '../util/numbers/int64.ts';
import type { Command, KeyUse } from './command.ts';

/** First how the key is opened (read-only, read-write, overwritten, removed), then what becomes of its data. */
export type KeyFlag =
  | ('RO' | 'RW' | 'OW' | 'RM')
  | ('access' | 'update' | 'insert' | 'delete')
  | ('not_key' | 'incomplete' | 'variable_flags');

export interface KeySpec {
  readonly flags: readonly KeyFlag[];
  /** At a fixed index, or after a keyword that is looked for from `from` (backwards if negative). */
  readonly begin: { readonly index: number } | { readonly keyword: string; readonly from: number } | 'unknown';
  /**
   * A range up to `last` words after the beginning (from the end if negative, and then only the first 1/`share` of
   * the remaining words); or a count followed by that many keys.
   */
  readonly find:
    | { readonly last: number; readonly step: number; readonly share: number }
    | { readonly counted: true; readonly step: number }
    | 'unknown';
}

export function keyAt(index: number, ...flags: KeyFlag[]): KeySpec {
  return keyRange(index, 0, 1, ...flags);
}

/** Every word from `index` on. */
export function keysFrom(index: number, ...flags: KeyFlag[]): KeySpec {
  return keyRange(index, -1, 1, ...flags);
}

export function keyRange(index: number, last: number, step: number, ...flags: KeyFlag[]): KeySpec {
  return { flags, begin: { index }, find: { last, step, share: 0 } };
}

/** `numkeys key [key ...]`, with the count at `index`. */
export function countedKeys(index: number, ...flags: KeyFlag[]): KeySpec {
  return { flags, begin: { index }, find: { counted: true, step: 1 } };
}

export function keyAfter(keyword: string, from: number, ...flags: KeyFlag[]): KeySpec {
  return { flags, begin: { keyword, from }, find: { last: 0, step: 1, share: 0 } };
}

/** The keys of a request. Shard channels are among them, flagged `not_key`. None if the words do not add up. */
export function keysOf({ spec }: Command, argv: readonly Slice[]): KeyUse[] {
  if (spec.findKeys !== undefined) return spec.findKeys(argv);
  const uses: KeyUse[] = [];
  for (const { flags, begin, find } of spec.keys ?? []) {
    let first = beginning(begin, argv);
    if (first === undefined || find === 'unknown') continue;
    let last: number;
    if ('counted' in find) {
      const count = first < argv.length ? parseInt64(argv[first++]) : undefined;
      if (typeof count !== 'number' || count < 0) return [];
      last = first + (count - 1) * find.step;
    } else if (find.last >= 0) {
      last = first + find.last;
    } else {
      last = first + Math.floor((argv.length - first) / (find.share || 1)) + find.last;
    }
    if (last >= argv.length) return [];
    for (let index = first; index <= last; index += find.step) uses.push({ index, flags });
  }
  return uses;
}

function beginning(begin: KeySpec['begin'], argv: readonly Slice[]): number | undefined {
  if (begin === 'unknown') return undefined;
  if ('index' in begin) return begin.index;
  const step = Math.sign(begin.from);
  for (let i = step > 0 ? begin.from : argv.length + begin.from; i > 0 && i < argv.length - 1; i += step) {
    if (argv[i].is(begin.keyword)) return i + 1;
  }
  return undefined;
}
