/** The ways in which commands spell ids. */
import type { Args } from '../../engine/args.ts';
import { MAX_ID, MIN_ID, parseStreamId, type StreamId, UINT64_MAX, type Uint64 } from '../../structures/stream-id.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX, type Int64 } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';

const INVALID_ID = new ReplyError('ERR Invalid stream ID specified as stream command argument');
const INVALID_START = new ReplyError('ERR invalid start ID for the interval');
const INVALID_END = new ReplyError('ERR invalid end ID for the interval');

const OPENING_PARENTHESIS = 0x28;

export function idOf(word: Slice, missingSeq: Uint64 = 0): StreamId {
  const id = parseStreamId(word, missingSeq);
  if (id === undefined) throw INVALID_ID;
  return id;
}

export function idsOf(words: readonly Slice[]): StreamId[] {
  return words.map((word) => idOf(word));
}

/** An id, or `-` or `+` for the lowest or the highest. */
export function boundOf(word: Slice, missingSeq: Uint64 = 0): StreamId {
  return word.is('-') ? MIN_ID : word.is('+') ? MAX_ID : idOf(word, missingSeq);
}

/** The first id of a range. A `(` in front leaves that id out. */
export function startOf(word: Slice): StreamId {
  const id = isExclusive(word) ? idOf(word.sub(1)).next() : boundOf(word);
  if (id === undefined) throw INVALID_START;
  return id;
}

export function endOf(word: Slice): StreamId {
  const id = isExclusive(word) ? idOf(word.sub(1), UINT64_MAX).previous() : boundOf(word, UINT64_MAX);
  if (id === undefined) throw INVALID_END;
  return id;
}

/** The words of `numids id [id ...]`. Each command has its own errors for a bad count and for too few words. */
export function countedIds(args: Args, badCount: ReplyError, tooFew: ReplyError, most: Int64 = INT64_MAX): Slice[] {
  const count = args.integerIn(1, most, badCount);
  if (count > args.remaining) throw tooFew;
  return args.take(count);
}

function isExclusive(word: Slice): boolean {
  return word.length > 1 && word.at(0) === OPENING_PARENTHESIS;
}
