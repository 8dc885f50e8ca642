import { command } from '../../engine/command.ts';
import { keyRange } from '../../engine/key-specs.ts';
import type { Tree } from '../../protocol/reply.ts';
import { EMPTY, Slice } from '../../util/bytes/slice.ts';
import { longestCommonSubsequence, type Match } from '../../util/bytes/subsequence.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';

/** What Redis's table spends on each pair of bytes. Ours is smaller, but the same limit also bounds the time. */
const BYTES_PER_CELL = 4;

const NOT_STRINGS = new ReplyError('ERR The specified keys must contain string values');
const LEN_WITH_IDX = new ReplyError('ERR If you want both the length and indexes, please just use IDX.');
const TOO_LARGE = new ReplyError('ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len');

export const lcs = command({
  syntax: 'LCS key1 key2 [LEN] [IDX] [MINMATCHLEN min-match-len] [WITHMATCHLEN]',
  summary: 'Finds the longest sequence of bytes that two strings both hold in order.',
  since: '7.0.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyRange(1, 1, 1, 'RO', 'access')],
  run({ db, reply, engine }, args) {
    const a = db.lookup(args.next())?.value ?? EMPTY;
    const b = db.lookup(args.next())?.value ?? EMPTY;
    if (!(a instanceof Slice && b instanceof Slice)) throw NOT_STRINGS;
    const wants = { LEN: false, IDX: false, WITHMATCHLEN: false };
    let minLength = 0;
    while (!args.isDone) {
      const keyword = args.oneOf(['LEN', 'IDX', 'WITHMATCHLEN']);
      if (keyword !== undefined) wants[keyword] = true;
      else if (args.accept('MINMATCHLEN')) minLength = args.integer();
      else throw SYNTAX;
    }
    if (wants.LEN && wants.IDX) throw LEN_WITH_IDX;
    if ((a.length + 1) * (b.length + 1) * BYTES_PER_CELL > engine.store.settings['proto-max-bulk-len']) throw TOO_LARGE;

    const matches = longestCommonSubsequence(a, b);
    const length = matches.reduce((sum, match) => sum + match.length, 0);
    if (wants.LEN) return reply.integer(length);
    if (!wants.IDX) {
      // The matches come from the last to the first.
      const common = Buffer.allocUnsafe(length);
      let at = length;
      for (const match of matches) {
        at -= match.length;
        a.sub(match.inA, match.inA + match.length).copyTo(common, at);
      }
      return reply.bulk(Slice.of(common));
    }
    const listed = matches.filter((match) => match.length >= minLength);
    reply.tree({ matches: listed.map((match) => describe(match, wants.WITHMATCHLEN)), len: length });
  },
});

function describe({ inA, inB, length }: Match, withLength: boolean): Tree {
  const ranges = [inA, inB].map((start) => [start, start + length - 1]);
  return withLength ? [...ranges, length] : ranges;
}
