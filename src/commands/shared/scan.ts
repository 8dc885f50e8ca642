/**
 * What SCAN, HSCAN, SSCAN and ZSCAN have in common. The server keeps nothing between calls: the cursor alone says
 * where to go on, and `Dict.scan` explains how that survives a rehash. MATCH only filters what was visited, so a
 * page may be empty while the cursor is not yet 0.
 */
import type { Args } from '../../engine/args.ts';
import type { Reply } from '../../protocol/reply.ts';
import { asSlice, type Element } from '../../structures/listpack-format.ts';
import type { Slice, Word } from '../../util/bytes/slice.ts';
import { globMatches, isLoneStar } from '../../util/glob.ts';
import { parseInt64 } from '../../util/numbers/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';

const INVALID_CURSOR = new ReplyError('ERR invalid cursor');
const MISPLACED_NOVALUES = new ReplyError('ERR NOVALUES option can only be used in HSCAN');

const DEFAULT_COUNT = 10;
/** Bounds the work on a sparse table, where most steps find nothing. */
const STEPS_PER_ELEMENT = 10;
/** No table has more homes than this many bits can name, so the rest of a cursor means nothing. */
const CURSOR_BITS = 31;
const UNSIGNED = /^[ \t-\r]*([+-]?)0*([1-9]\d{0,19}|0)$/;

export interface ScanOptions {
  count: number;
  pattern: Slice | undefined;
  /** SCAN's TYPE, in lower case. */
  type: string | undefined;
  /** HSCAN's NOVALUES. */
  noValues: boolean;
}

/** Takes an element that was visited, with the value or score that goes beside it. Undefined counts as skipped. */
export type Offer = (name: Element | undefined, value?: Word) => void;

/** An unsigned 64-bit integer as C reads one, so `+0` and `007` will do. */
export function cursorOf(word: Slice): number {
  const plain = parseInt64(word);
  if (typeof plain === 'number' && plain >= 0) return plain % 2 ** CURSOR_BITS;
  const [, sign, digits] = UNSIGNED.exec(word.toString()) ?? [];
  if (digits === undefined || BigInt(digits) >= 2n ** 64n || (plain ?? 0) < 0) throw INVALID_CURSOR;
  return Number(BigInt.asUintN(CURSOR_BITS, BigInt(sign + digits)));
}

/** `[MATCH pattern] [COUNT count]`, and the one further option that the command takes. */
export function scanOptions(args: Args, extra?: 'TYPE' | 'NOVALUES'): ScanOptions {
  const options: ScanOptions = { count: DEFAULT_COUNT, pattern: undefined, type: undefined, noValues: false };
  while (!args.isDone) {
    if (args.accept('COUNT')) {
      options.count = args.integer();
      if (options.count < 1) throw SYNTAX;
    } else if (args.accept('MATCH')) {
      const pattern = args.next();
      options.pattern = isLoneStar(pattern) ? undefined : pattern;
    } else if (extra === 'TYPE' && args.accept('TYPE')) {
      options.type = args.next().toString().toLowerCase();
    } else if (args.accept('NOVALUES')) {
      if (extra !== 'NOVALUES') throw MISPLACED_NOVALUES;
      options.noValues = true;
    } else {
      throw SYNTAX;
    }
  }
  return options;
}

/** The answer for a missing key, which is given before the options are read. */
export function replyEmptyScan(reply: Reply): void {
  writePage(reply, 0, []);
}

/**
 * Takes steps until about `count` elements have been visited, and replies with those that match. A step returns the
 * next cursor. Offered slices must last until the reply is written. `writeValue` is for values that need formatting.
 */
export function replyScan(
  reply: Reply,
  cursor: number,
  { count, pattern, noValues }: ScanOptions,
  step: (cursor: number, offer: Offer) => number,
  writeValue?: (reply: Reply, value: Word) => void,
): void {
  const page: Word[] = [];
  let visited = 0;
  const offer: Offer = (name, value) => {
    visited++;
    if (name === undefined || (pattern !== undefined && !globMatches(pattern, asSlice(name)))) return;
    page.push(name);
    if (value !== undefined && !noValues) page.push(value);
  };
  let next = cursor;
  let stepsLeft = count * STEPS_PER_ELEMENT;
  do next = step(next, offer);
  while (next !== 0 && visited < count && stepsLeft-- > 0);
  writePage(reply, next, page, writeValue);
}

function writePage(
  reply: Reply,
  cursor: number,
  page: readonly Word[],
  writeValue?: (reply: Reply, value: Word) => void,
): void {
  reply.array(2);
  reply.bulk(cursor);
  reply.array(page.length);
  for (let i = 0; i < page.length; i++) {
    if (writeValue !== undefined && i % 2 === 1) writeValue(reply, page[i]);
    else reply.bulk(page[i]);
  }
}
