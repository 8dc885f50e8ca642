/** What XREAD and XREADGROUP share: their arguments, and the shape of their reply. */
import type { Args } from '../../engine/args.ts';
import type { Wait } from '../../engine/blocking.ts';
import type { Call } from '../../engine/call.ts';
import type { KeyFlag, KeySpec } from '../../engine/key-specs.ts';
import { millisecondsTimeout } from '../../engine/timeouts.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { View } from '../../store/value.ts';
import type { Stream } from '../../store/values/stream.ts';
import type { EntryView } from '../../store/values/stream-view.ts';
import type { StreamId } from '../../structures/stream-id.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';

const IDLE_NOT_AN_INTEGER = new ReplyError('ERR min-idle-time is not an integer or out of range');
const IDLE_NEGATIVE = new ReplyError('ERR min-idle-time must be a positive integer');

export const READ: readonly KeyFlag[] = ['RO', 'access'];

export function keysAfterStreams(from: number): KeySpec {
  return { flags: READ, begin: { keyword: 'STREAMS', from }, find: { last: -1, step: 1, share: 2 } };
}

/** The arguments of XREAD or XREADGROUP. */
export class ReadRequest {
  readonly keys: readonly Slice[];
  readonly ids: readonly Slice[];
  count = Infinity;
  group: string | undefined = undefined;
  consumer = '';
  needsAck = true;
  /** With CLAIM: how long an entry must have been pending to be taken, and when the next one will have been. */
  minIdle: number | undefined = undefined;
  nextClaimAt = Infinity;
  private timeoutMs: number | undefined = undefined;

  constructor(call: Call, args: Args, isForGroup: boolean) {
    const groupOption = (option: string, operands: number): boolean => {
      if (!args.accept(option, operands)) return false;
      if (isForGroup) return true;
      throw new ReplyError(`ERR The ${option} option is only supported by XREADGROUP. You called XREAD instead.`);
    };
    while (!args.accept('STREAMS', 1)) {
      if (args.accept('BLOCK', 1)) {
        this.timeoutMs = millisecondsTimeout(args.next(), call.engine.store.now);
      } else if (args.accept('COUNT', 1)) {
        this.count = Math.max(args.integer(), 0) || Infinity;
      } else if (groupOption('GROUP', 2)) {
        this.group = args.next().toString();
        this.consumer = args.next().toString();
      } else if (groupOption('CLAIM', 1)) {
        this.minIdle = args.integer(IDLE_NOT_AN_INTEGER);
        if (this.minIdle < 0) throw IDLE_NEGATIVE;
      } else if (groupOption('NOACK', 0)) {
        this.needsAck = false;
      } else {
        throw SYNTAX;
      }
    }
    if (args.remaining % 2 === 1) {
      const [name, ids] = isForGroup ? ['xreadgroup', "ID or '>'"] : ['xread', "ID, '+', or '$'"];
      throw new ReplyError(
        `ERR Unbalanced '${name}' list of streams: for each stream key an ${ids} must be specified.`,
      );
    }
    this.keys = args.take(args.remaining / 2);
    this.ids = args.rest();
  }

  /** For when there was nothing to read. */
  wait(call: Call, how: Partial<Wait>): void {
    const { keys, timeoutMs } = this;
    if (timeoutMs === undefined) call.reply.nullArray();
    else call.block({ ...how, keys, timeoutMs, onTimeout: (reply) => reply.nullArray() });
  }
}

/** Pairs each key with what `write` writes for it, if it says that it wrote anything. False if it never does. */
export function writeByKey(
  reply: Reply,
  keys: readonly Slice[],
  write: (key: Slice, index: number) => boolean,
): boolean {
  const start = reply.length;
  let served = 0;
  reply.counted(reply.protocol === 2 ? 'array' : 'map', () => {
    keys.forEach((key, index) => {
      const before = reply.length;
      if (reply.protocol === 2) reply.array(2);
      reply.bulk(key);
      if (write(key, index)) served++;
      else reply.length = before;
    });
    return served;
  });
  if (served === 0) reply.length = start;
  return served > 0;
}

export function entriesAfter(stream: View<Stream> | undefined, id: StreamId, count: number): EntryView[] {
  if (stream === undefined || !id.isBefore(stream.lastId)) return [];
  return stream.log.from(id.next() as StreamId, count);
}
