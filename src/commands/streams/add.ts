import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { Stream } from '../../store/values/stream.ts';
import { MAX_ID, StreamId } from '../../structures/stream-id.ts';
import { MAX_BLOCK_BYTES, totalLength } from '../../structures/stream-log.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../util/reply-error.ts';
import { fingerprint } from './fingerprint.ts';
import { idOf } from './ids.ts';
import { writeId } from './replies.ts';
import { Trimming } from './trimming.ts';

const ZERO_ID = new ReplyError('ERR The ID specified in XADD must be greater than 0-0');
const ID_TOO_LOW = new ReplyError('ERR The ID specified in XADD is equal or smaller than the target stream top item');
const EXHAUSTED = new ReplyError('ERR The stream has exhausted the last possible ID, unable to add more items');
const TOO_LARGE = new ReplyError('ERR Elements are too large to be stored');
const IDMP_TWICE = new ReplyError('ERR syntax error, IDMP/IDMPAUTO specified multiple times');
const IDMP_WITH_ID = new ReplyError('ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs');

const DASH = 0x2d;
const STAR = 0x2a;

export const xadd = command({
  syntax:
    'XADD key [NOMKSTREAM] [KEEPREF | DELREF | ACKED] [IDMPAUTO pid | IDMP pid iid] [<MAXLEN | MINID> [= | ~] threshold [LIMIT count]] <* | id> field value [field value ...]',
  summary: 'Adds an entry to the end of a stream, and can trim the other end.',
  since: '5.0.0',
  arity: -5,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const { db, reply } = call;
    const key = args.next();
    const addition = new Addition(call, args);
    const events = ['xadd'];
    const add = (stream: Stream): StreamId => addition.addTo(stream, events);
    const id =
      addition.earlierId(key) ??
      (addition.mayCreate ? db.upsert(key, Stream, events, add) : db.update(key, Stream, events, add));
    if (id === undefined) reply.null();
    else writeId(reply, id);
  },
});

/** One XADD, parsed. */
class Addition {
  mayCreate = true;
  private readonly trimming = new Trimming();
  private readonly words: readonly Slice[];
  private readonly idIndex: number;
  /** Undefined for `*`. */
  private id: StreamId | undefined = undefined;
  /** The id was given as `ms-*`. */
  private isSeqOpen = false;
  private producer: string | undefined = undefined;
  private iid = '';

  constructor(
    private readonly call: Call,
    args: Args,
  ) {
    while (!args.isDone && !args.accept('*')) {
      if (args.accept('NOMKSTREAM')) {
        this.mayCreate = false;
      } else if (!this.trimming.accept(args) && !this.acceptIdempotency(args)) {
        this.parseId(args.next());
        break;
      }
    }
    this.trimming.finish(call, false);
    this.idIndex = args.position - 1;
    this.words = args.rest();
    if (this.words.length === 0 || this.words.length % 2 === 1) throw wrongArity('xadd');
    if (this.id?.isZero && !this.isSeqOpen) throw ZERO_ID;
    if (this.producer !== undefined) this.iid ||= fingerprint(this.words);
  }

  /** The id that this same message was given before, if its producer has an idempotency record of it. */
  earlierId(key: Slice): StreamId | undefined {
    const { call, producer } = this;
    if (producer === undefined) return undefined;
    return call.db.updateAside(key, Stream, [], (stream) => {
      stream.idempotency.sweep(call.engine.store.now);
      const id = stream.idempotency.find(producer, this.iid);
      // A replayed message with another id was sent after the record had expired.
      if (id === undefined || this.id?.equals(id) === false) return undefined;
      stream.editIdempotency().countDuplicate();
      // With an explicit id, the duplicate cannot become an entry if the record has expired by replay time.
      call.propagateList(call.argv.map((word, index) => (index === this.idIndex ? id.toString() : word)));
      return id;
    });
  }

  addTo(stream: Stream, events: string[]): StreamId {
    const { call, trimming } = this;
    const id = this.idAfter(stream.lastId);
    if (totalLength(this.words) > MAX_BLOCK_BYTES) throw TOO_LARGE;
    stream.append(id, this.words);
    if (stream.idempotency.size > 0) stream.idempotency.sweep(call.engine.store.now);
    if (this.producer !== undefined) stream.editIdempotency().record(this.producer, this.iid, id);
    if (trimming.apply(stream) > 0) events.push('xtrim');
    if (call.engine.propagation.isActive) {
      const words = trimming.exactWords(call, stream);
      if (id !== this.id) words[this.idIndex] = id.toString();
      call.propagateList(words);
    }
    return id;
  }

  private idAfter(last: StreamId): StreamId {
    if (last.equals(MAX_ID)) throw EXHAUSTED;
    const { id } = this;
    if (id === undefined) {
      const { now } = this.call.engine.store;
      // Ids keep rising even if the clock steps back.
      return now > last.ms ? new StreamId(now, 0) : (last.next() as StreamId);
    }
    if (last.isBefore(id)) return this.isSeqOpen ? new StreamId(id.ms, 0) : id;
    const next = this.isSeqOpen && id.ms === last.ms ? last.next() : undefined;
    if (next === undefined || next.ms !== id.ms) throw ID_TOO_LOW;
    return next;
  }

  private parseId(word: Slice): void {
    this.isSeqOpen = word.length > 2 && word.at(word.length - 2) === DASH && word.at(word.length - 1) === STAR;
    const isMsAlone = this.isSeqOpen && word.view().indexOf(DASH) === word.length - 2;
    this.id = idOf(isMsAlone ? word.sub(0, word.length - 2) : word);
    if (this.producer !== undefined && !this.call.client.isReplaying) throw IDMP_WITH_ID;
  }

  private acceptIdempotency(args: Args): boolean {
    const option = args.accept('IDMPAUTO', 1) ? 'IDMPAUTO' : args.accept('IDMP', 2) ? 'IDMP' : undefined;
    if (option === undefined) return false;
    if (this.producer !== undefined) throw IDMP_TWICE;
    const name = (what: string): string => {
      const word = args.next();
      if (word.length === 0) throw new ReplyError(`ERR syntax error, ${option} requires a non-empty ${what} ID`);
      return word.toString();
    };
    this.producer = name('producer');
    if (option === 'IDMP') this.iid = name('idempotent');
    return true;
  }
}
