/** The trimming options that XADD and XTRIM share. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { ReferencePolicy, Stream } from '../../store/values/stream.ts';
import { MAX_ID, StreamId } from '../../structures/stream-id.ts';
import type { Trim } from '../../structures/stream-log.ts';
import type { Word } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { idOf } from './ids.ts';

export const POLICIES: readonly ReferencePolicy[] = ['KEEPREF', 'DELREF', 'ACKED'];

const TWO_STRATEGIES = new ReplyError('ERR syntax error, MAXLEN and MINID options at the same time are not compatible');
const NO_STRATEGY = new ReplyError('ERR syntax error, XTRIM must be called with a trimming strategy');
const LIMIT_ALONE = new ReplyError('ERR syntax error, LIMIT cannot be used without specifying a trimming strategy');
const LIMIT_WHEN_EXACT = new ReplyError('ERR syntax error, LIMIT cannot be used without the special ~ option');

/** Without a LIMIT, an approximate trim stops after about this many blocks, so that no command takes long. */
const DEFAULT_LIMIT_BLOCKS = 100;
const FALLBACK_LIMIT = 10_000;
const HIGHEST_DEFAULT_LIMIT = 1_000_000;

export class Trimming implements Trim {
  threshold: number | StreamId = Infinity;
  isApproximate = false;
  limit = Infinity;
  /** Where the threshold stands among the command's words. Zero without one. */
  private thresholdIndex = 0;
  private givenLimit: number | undefined = undefined;
  private policy: ReferencePolicy | undefined = undefined;

  /** Consumes one option, if one is next. */
  accept(args: Args): boolean {
    if (args.accept('MAXLEN', 1)) {
      this.beginThreshold(args);
      this.threshold = notNegative(args, 'MAXLEN');
    } else if (args.accept('MINID', 1)) {
      this.beginThreshold(args);
      this.threshold = idOf(args.next());
    } else if (args.accept('LIMIT', 1)) {
      this.givenLimit = notNegative(args, 'LIMIT');
    } else if (this.policy === undefined) {
      this.policy = args.oneOf(POLICIES);
      return this.policy !== undefined;
    } else {
      return false;
    }
    return true;
  }

  /** Checks the options against each other, once all are read. */
  finish(call: Call, needsThreshold: boolean): void {
    if (this.thresholdIndex === 0 && this.givenLimit) throw LIMIT_ALONE;
    if (this.thresholdIndex === 0 && needsThreshold) throw NO_STRATEGY;
    if (call.client.isReplaying) return;
    if (this.givenLimit !== undefined) {
      if (!this.isApproximate) throw LIMIT_WHEN_EXACT;
      this.limit = this.givenLimit || Infinity;
    } else if (this.isApproximate) {
      const entries = DEFAULT_LIMIT_BLOCKS * call.engine.settings['stream-node-max-entries'];
      this.limit = Math.min(entries || FALLBACK_LIMIT, HIGHEST_DEFAULT_LIMIT);
    }
  }

  /** The number of entries removed. */
  apply(stream: Stream): number {
    return this.thresholdIndex === 0 ? 0 : stream.trim(this, this.policy ?? 'KEEPREF');
  }

  /** The command to propagate. Block boundaries may differ on replay, so `~` becomes the exact outcome. */
  exactWords({ argv }: Call, stream: Stream): Word[] {
    const words: Word[] = [...argv];
    if (!this.isApproximate) return words;
    // ACKED leaves gaps, which no lowest id describes.
    const isById = this.threshold instanceof StreamId && this.policy !== 'ACKED';
    const lowestId = stream.length === 0 ? MAX_ID : stream.firstId;
    if (this.policy === 'ACKED') words[this.thresholdIndex - 2] = 'MAXLEN';
    words[this.thresholdIndex - 1] = '=';
    words[this.thresholdIndex] = isById ? lowestId.toString() : stream.length;
    return words;
  }

  private beginThreshold(args: Args): void {
    if (this.thresholdIndex !== 0) throw TWO_STRATEGIES;
    this.isApproximate = args.accept('~', 1);
    if (!this.isApproximate) args.accept('=', 1);
    this.thresholdIndex = args.position;
  }
}

function notNegative(args: Args, option: string): number {
  const value = args.integer();
  if (value < 0) throw new ReplyError(`ERR The ${option} argument must be >= 0.`);
  return value;
}
