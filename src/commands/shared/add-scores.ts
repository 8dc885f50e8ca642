/** The conditional write behind ZADD, ZINCRBY and GEOADD. */
import type { Args } from '../../engine/args.ts';
import type { Database } from '../../store/database.ts';
import { SortedSet } from '../../store/values/sorted-set.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';

/** The options that a request has named. */
export class AddOptions {
  /** Only add. */
  NX = false;
  /** Only update. */
  XX = false;
  /** Update only to a greater score. */
  GT = false;
  /** Update only to a lesser score. */
  LT = false;
  /** Count updates too. */
  CH = false;
  /** Add to the old score. */
  INCR = false;

  /** Reads those of the keywords that come next. */
  constructor(args: Args, keywords: readonly (keyof AddOptions)[]) {
    for (let keyword = args.oneOf(keywords); keyword !== undefined; keyword = args.oneOf(keywords))
      this[keyword] = true;
  }
}

export interface ScoredMember {
  readonly member: Slice;
  readonly score: number;
}

export class AddOutcome {
  added = 0;
  updated = 0;
  /** The score of the last member that the options let through. */
  score: number | undefined = undefined;
}

const NOT_A_NUMBER = new ReplyError('ERR resulting score is not a number (NaN)');

export function addScores(db: Database, key: Slice, entries: readonly ScoredMember[], options: AddOptions): AddOutcome {
  return db.upsert(key, SortedSet, options.INCR ? 'zincr' : 'zadd', (zset) => {
    const outcome = new AddOutcome();
    zset.reserve(entries.length);
    for (let i = 0; i < entries.length; i++) addScore(zset, entries[i], options, outcome);
    return outcome;
  });
}

/** The number that ZADD and GEOADD answer with. */
export function countOf({ added, updated }: AddOutcome, { CH }: AddOptions): number {
  return CH ? added + updated : added;
}

function addScore(zset: SortedSet, { member, score }: ScoredMember, options: AddOptions, outcome: AddOutcome): void {
  const exists = zset.revise(member, (old) => {
    if (options.NX) return old;
    const wanted = options.INCR ? old + score : score;
    if (Number.isNaN(wanted)) throw NOT_A_NUMBER;
    if ((options.GT && wanted <= old) || (options.LT && wanted >= old)) return old;
    if (wanted !== old) outcome.updated++;
    outcome.score = wanted;
    return wanted;
  });
  if (exists || options.XX) return;
  zset.insert(member, score);
  outcome.added++;
  outcome.score = score;
}
