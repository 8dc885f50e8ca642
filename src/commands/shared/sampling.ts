/**
 * Random sampling for SRANDMEMBER, HRANDFIELD and ZRANDMEMBER. A positive count asks for that many distinct
 * elements, or all there are. A negative one asks for exactly that many, and the same element may come up again.
 */
import { type Args, int64Of, integerIn } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { REPLY_TOO_LARGE, type Reply } from '../../protocol/reply.ts';
import type { Element } from '../../structures/listpack-format.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import type { Random } from '../../util/random.ts';
import { ReplyError } from '../../util/reply-error.ts';

/** `detail` is what goes with the name: a field's value, or a member's score. */
type Visitor<Detail> = (name: Element, detail: Detail) => void;

/** A collection to pick from. */
export interface Population<Detail> {
  readonly size: number;
  forEach(visit: Visitor<Detail>): void;
  /** Visits one element, each as likely as the next. */
  visitRandom(visit: Visitor<Detail>): void;
}

export interface SampleRequest {
  /** Without a count, the reply is one element rather than an array. */
  readonly count: number | undefined;
  readonly withDetails: boolean;
}

const OUT_OF_RANGE = new ReplyError('ERR value is out of range');
/** For a sample larger than this share of the population, one pass over all of it costs less than single draws. */
const LARGE_SHARE = 1 / 3;
/** An empty string in a reply. */
const MIN_ELEMENT_BYTES = 6;

/** Reads `[count [keyword]]`, where the keyword is WITHVALUES or WITHSCORES. */
export function readSampleRequest(args: Args, keyword?: string): SampleRequest {
  const word = args.optional();
  if (word === undefined) return { count: undefined, withDetails: false };
  const count = integerIn(word, -INT64_MAX);
  const withDetails = keyword !== undefined && args.accept(keyword);
  args.end();
  // In RESP2 the reply is twice as long as the count, and its length must fit in 64 bits too.
  const exact = int64Of(word);
  if (withDetails && (exact < -INT64_MAX / 2n || exact > INT64_MAX / 2n)) throw OUT_OF_RANGE;
  return { count, withDetails };
}

/** Writes the whole reply. `population` is undefined for a missing key. */
export function replyWithSample<Detail>(
  { reply, engine }: Call,
  population: Population<Detail> | undefined,
  { count, withDetails }: SampleRequest,
  writeDetail?: (reply: Reply, detail: Detail) => void,
): void {
  if (count === undefined) {
    if (population === undefined || population.size === 0) reply.null();
    else population.visitRandom((name) => reply.bulk(name));
    return;
  }
  if (population === undefined || population.size === 0 || count === 0) {
    reply.array(0);
    return;
  }
  const length = count < 0 ? -count : Math.min(count, population.size);
  if (length * MIN_ELEMENT_BYTES > reply.limit) throw REPLY_TOO_LARGE;
  const isNested = withDetails && reply.protocol === 3;
  reply.array(withDetails && !isNested ? length * 2 : length);
  (count < 0 ? pickWithRepeats : pickDistinct)(engine.store.random, population, length, (name, detail) => {
    if (isNested) reply.array(2);
    reply.bulk(name);
    if (withDetails) writeDetail?.(reply, detail);
  });
}

function pickWithRepeats<Detail>(
  random: Random,
  from: Population<Detail>,
  count: number,
  visit: Visitor<Detail>,
): void {
  if (count <= from.size * LARGE_SHARE) {
    for (let i = 0; i < count; i++) from.visitRandom(visit);
    return;
  }
  const all: [Element, Detail][] = [];
  from.forEach((name, detail) => {
    all.push([name, detail]);
  });
  for (let i = 0; i < count; i++) visit(...all[random.below(all.length)]);
}

function pickDistinct<Detail>(random: Random, from: Population<Detail>, count: number, visit: Visitor<Detail>): void {
  if (count > from.size * LARGE_SHARE) {
    // Selection sampling (Knuth's Algorithm S): the probability wanted / toCome makes every subset equally likely.
    let wanted = count;
    let toCome = from.size;
    from.forEach((name, detail) => {
      if (random.below(toCome--) >= wanted) return;
      wanted--;
      visit(name, detail);
    });
    return;
  }
  const seen = new Set<string>();
  const visitIfNew: Visitor<Detail> = (name, detail) => {
    const text = name.toString();
    if (seen.has(text)) return;
    seen.add(text);
    visit(name, detail);
  };
  while (seen.size < count) from.visitRandom(visitIfNew);
}
