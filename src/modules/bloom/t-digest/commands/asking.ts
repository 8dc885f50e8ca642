import { type Args, doubleOf, integerOf } from '../../../../engine/args.ts';
import type { Call } from '../../../../engine/call.ts';
import { command } from '../../../../engine/command.ts';
import { keyAt } from '../../../../engine/key-specs.ts';
import type { Slice } from '../../../../util/bytes/slice.ts';
import { ReplyError } from '../../../../util/reply-error.ts';
import { writeFacts } from '../../replies.ts';
import { TDigest, type TDigestView } from '../t-digest.ts';
import { existing } from './existing.ts';

type Direction = 'from the lowest' | 'from the highest';

const BAD_QUANTILE = new ReplyError('ERR T-Digest: error parsing quantile');
const QUANTILE_RANGE = new ReplyError('ERR T-Digest: quantile should be in [0,1]');
const BAD_CDF_VALUE = new ReplyError('ERR T-Digest: error parsing cdf');
const BAD_VALUE = new ReplyError('ERR T-Digest: error parsing value');
const BAD_RANK = new ReplyError('ERR T-Digest: error parsing rank');
const NEGATIVE_RANK = new ReplyError('ERR T-Digest: rank needs to be non negative');
const BAD_LOW_CUT = new ReplyError('ERR T-Digest: error parsing low_cut_percentile');
const BAD_HIGH_CUT = new ReplyError('ERR T-Digest: error parsing high_cut_percentile');
const CUT_RANGE = new ReplyError('ERR T-Digest: low_cut_percentile and high_cut_percentile should be in [0,1]');
const CUT_ORDER = new ReplyError('ERR T-Digest: low_cut_percentile should be lower than high_cut_percentile');

/** What RedisBloom counts for a digest and for each unit of its capacity, which TDIGEST.INFO shows. */
const DIGEST_BYTES = 80;
const POINT_BYTES = 16;

const RANK_IN_EMPTY = -2;
const RANK_BEFORE_ALL = -1;

const READS = { since: '2.4.0', flags: ['readonly'], keys: [keyAt(1, 'RO')], categories: ['fast', 'tdigest'] } as const;

export const min = command({
  ...READS,
  syntax: 'TDIGEST.MIN key',
  summary: 'Returns the lowest observation of a t-digest.',
  arity: 2,
  run: (call, args) => call.reply.double(existing(call, args.next()).facts.min),
});

export const max = command({
  ...READS,
  syntax: 'TDIGEST.MAX key',
  summary: 'Returns the highest observation of a t-digest.',
  arity: 2,
  run: (call, args) => call.reply.double(existing(call, args.next()).facts.max),
});

export const quantile = command({
  ...READS,
  syntax: 'TDIGEST.QUANTILE key quantile [quantile ...]',
  summary: 'Estimates the values below which these shares of the observations lie.',
  arity: -3,
  run(call, args) {
    const key = args.next();
    // This is how TDIGEST.ADD tells a replica or the AOF that it has committed a preview.
    if (call.client.isReplaying) call.db.update(key, TDigest, [], (digest) => digest.commit());
    const digest = existing(call, key);
    const shares = args.rest().map(shareOf);
    const centroids = digest.summarize();
    call.reply.array(shares.length);
    for (const share of shares) call.reply.double(centroids.quantile(share));
  },
});

export const cdf = command({
  ...READS,
  syntax: 'TDIGEST.CDF key value [value ...]',
  summary: 'Estimates the share of the observations below each value, with half of those equal to it.',
  arity: -3,
  run(call, args) {
    const digest = existing(call, args.next());
    const values = args.rest().map((word) => doubleOf(word, BAD_CDF_VALUE));
    const centroids = digest.summarize();
    call.reply.array(values.length);
    for (const value of values) call.reply.double(centroids.cdf(value));
  },
});

export const rank = command({
  ...READS,
  syntax: 'TDIGEST.RANK key value [value ...]',
  summary: 'Estimates how many observations lie below each value.',
  arity: -3,
  run: (call, args) => writeRanks(call, args, 'from the lowest'),
});

export const revrank = command({
  ...READS,
  syntax: 'TDIGEST.REVRANK key value [value ...]',
  summary: 'Estimates how many observations lie above each value.',
  arity: -3,
  run: (call, args) => writeRanks(call, args, 'from the highest'),
});

export const byrank = command({
  ...READS,
  syntax: 'TDIGEST.BYRANK key rank [rank ...]',
  summary: 'Estimates the observations at these ranks, counted from the lowest.',
  arity: -3,
  run: (call, args) => writeValues(call, args, 'from the lowest'),
});

export const byrevrank = command({
  ...READS,
  syntax: 'TDIGEST.BYREVRANK key reverse_rank [reverse_rank ...]',
  summary: 'Estimates the observations at these ranks, counted from the highest.',
  arity: -3,
  run: (call, args) => writeValues(call, args, 'from the highest'),
});

export const trimmedMean = command({
  ...READS,
  syntax: 'TDIGEST.TRIMMED_MEAN key low_cut_quantile high_cut_quantile',
  summary: 'Estimates the mean of the observations between two quantiles.',
  arity: 4,
  categories: ['tdigest'],
  run(call, args) {
    const digest = existing(call, args.next());
    const low = args.double(BAD_LOW_CUT);
    const high = args.double(BAD_HIGH_CUT);
    if (!isShare(low) || !isShare(high)) throw CUT_RANGE;
    if (low >= high) throw CUT_ORDER;
    call.reply.double(digest.summarize().trimmedMean(low, high));
  },
});

export const info = command({
  ...READS,
  syntax: 'TDIGEST.INFO key',
  summary: 'Describes a t-digest.',
  arity: 2,
  run(call, args) {
    const { compression, capacity, total, progress } = existing(call, args.next()).facts;
    writeFacts(call.reply, {
      Compression: compression,
      Capacity: capacity,
      'Merged nodes': progress.merged.length,
      'Unmerged nodes': progress.bufferedPoints,
      'Merged weight': progress.merged.total,
      'Unmerged weight': progress.bufferedWeight,
      Observations: total,
      'Total compressions': progress.merges,
      'Memory usage': DIGEST_BYTES + capacity * POINT_BYTES,
    });
  },
});

function isShare(value: number): boolean {
  return value >= 0 && value <= 1;
}

function shareOf(word: Slice): number {
  const share = doubleOf(word, BAD_QUANTILE);
  if (!isShare(share)) throw QUANTILE_RANGE;
  return share;
}

function writeRanks(call: Call, args: Args, direction: Direction): void {
  const digest = existing(call, args.next());
  const values = args.rest().map((word) => doubleOf(word, BAD_VALUE));
  call.reply.array(values.length);
  for (const value of values) call.reply.integer(rankOf(digest, value, direction));
}

/** A half is rounded towards the end that the count starts from. */
function rankOf(digest: TDigestView, value: number, direction: Direction): number {
  const { total, min: lowest, max: highest } = digest.facts;
  const isRising = direction === 'from the lowest';
  if (total === 0) return RANK_IN_EMPTY;
  if (value < lowest) return isRising ? RANK_BEFORE_ALL : total;
  if (value > highest) return isRising ? total : RANK_BEFORE_ALL;
  const below = digest.summarize().cdf(value) * total;
  return isRising ? Math.max(Math.ceil(below - 0.5), 0) : total - Math.round(below);
}

function writeValues(call: Call, args: Args, direction: Direction): void {
  const digest = existing(call, args.next());
  const ranks = args.rest().map((word) => {
    const wanted = integerOf(word, BAD_RANK);
    if (wanted < 0) throw NEGATIVE_RANK;
    return wanted;
  });
  call.reply.array(ranks.length);
  for (const wanted of ranks) call.reply.double(valueAt(digest, wanted, direction));
}

function valueAt(digest: TDigestView, wanted: number, direction: Direction): number {
  const { total, min: lowest, max: highest } = digest.facts;
  const isRising = direction === 'from the lowest';
  if (total === 0) return NaN;
  if (wanted === 0) return isRising ? lowest : highest;
  if (wanted >= total) return isRising ? Infinity : -Infinity;
  return digest.summarize().quantile((isRising ? wanted : total - wanted - 1) / total);
}
