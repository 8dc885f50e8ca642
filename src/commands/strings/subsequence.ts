/** Asking for the longest common subsequence of two strings, and the forms of the answer. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { Tree } from '../../protocol/reply.ts';
import { EMPTY, Slice } from '../../util/bytes/slice.ts';
import { longestCommonSubsequence, type Match } from '../../util/bytes/subsequence.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';

/** What Redis's table spends on each pair of bytes. Ours is smaller, but the same limit also bounds the time. */
const BYTES_PER_CELL = 4;

const NOT_STRINGS = new ReplyError('ERR The specified keys must contain string values');
const LEN_WITH_IDX = new ReplyError('ERR If you want both the length and indexes, please just use IDX.');
const TOO_LARGE = new ReplyError('ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len');

export class LcsOptions {
  readonly wants = { LEN: false, IDX: false, WITHMATCHLEN: false };
  minLength = 0;

  /** Reads one option. */
  read(args: Args): void {
    const keyword = args.oneOf(['LEN', 'IDX', 'WITHMATCHLEN']);
    if (keyword !== undefined) this.wants[keyword] = true;
    else if (args.accept('MINMATCHLEN')) this.minLength = args.integer();
    else throw SYNTAX;
  }
}

export function stringsAt({ db }: Call, keys: readonly Slice[]): Slice[] {
  const values = keys.map((key) => db.lookup(key)?.value ?? EMPTY);
  if (!values.every((value) => value instanceof Slice)) throw NOT_STRINGS;
  return values;
}

export function replyWithLcs(
  { reply, engine }: Call,
  [a, b]: readonly Slice[],
  { wants, minLength }: LcsOptions,
): void {
  if (wants.LEN && wants.IDX) throw LEN_WITH_IDX;
  if ((a.length + 1) * (b.length + 1) * BYTES_PER_CELL > engine.store.settings['proto-max-bulk-len']) throw TOO_LARGE;

  const matches = longestCommonSubsequence(a, b);
  const length = matches.reduce((sum, match) => sum + match.length, 0);
  if (wants.LEN) {
    reply.integer(length);
    return;
  }
  if (!wants.IDX) {
    // The matches come from the last to the first.
    const common = Slice.allocate(length);
    let at = common.end;
    for (const match of matches) {
      at -= match.length;
      a.sub(match.inA, match.inA + match.length).copyTo(common.buffer, at);
    }
    reply.bulk(common);
    return;
  }
  const listed = matches.filter((match) => match.length >= minLength);
  reply.tree({ matches: listed.map((match) => describe(match, wants.WITHMATCHLEN)), len: length });
}

function describe({ inA, inB, length }: Match, withLength: boolean): Tree {
  const ranges = [inA, inB].map((start) => [start, start + length - 1]);
  return withLength ? [...ranges, length] : ranges;
}
