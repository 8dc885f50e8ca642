import type { Reply } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import type { SortedSet } from '../../store/values/sorted-set.ts';
import type { Run, ScoreVisitor } from '../../structures/ranking.ts';

/** Members alone; each followed by its score; or each in an array of two with its score. */
export type Layout = 'members' | 'flat' | 'pairs';

/** What WITHSCORES means depends on the protocol. */
export function layoutFor(reply: Reply, withScores: boolean): Layout {
  if (!withScores) return 'members';
  return reply.protocol === 2 ? 'flat' : 'pairs';
}

export function replyWithRun(reply: Reply, zset: View<SortedSet>, run: Run, reverse: boolean, layout: Layout): void {
  zset.walk(run, reverse, beginMembers(reply, run.to - run.from, layout), layout !== 'members');
}

/** Opens the reply for so many members, and returns what writes each. */
export function beginMembers(reply: Reply, count: number, layout: Layout): ScoreVisitor {
  reply.array(count * (layout === 'flat' ? 2 : 1));
  return (member, score) => {
    if (layout === 'pairs') reply.array(2);
    reply.bulk(member);
    if (layout !== 'members') reply.double(score);
  };
}

export function replyWithScore(reply: Reply, score: number | undefined): void {
  if (score === undefined) reply.null();
  else reply.double(score);
}
