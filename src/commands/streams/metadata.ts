/** Commands that set what a stream remembers beside its entries. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { Stream } from '../../store/values/stream.ts';
import { MIN_ID } from '../../structures/stream-id.ts';
import { MAX_IDMP_DURATION, MAX_IDMP_SIZE } from '../../structures/stream-idempotency.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { NO_SUCH_KEY, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { idOf } from './ids.ts';

const NEGATIVE_ADDED = new ReplyError('ERR entries_added must be positive');
const TOO_FEW_ADDED = new ReplyError(
  'ERR The entries_added specified in XSETID is smaller than the target stream length',
);
const NO_PARAMETER = new ReplyError('ERR At least one parameter must be specified');
const NO_SUCH_ENTRY = new ReplyError('ERR No such message in stream');
const IID_TAKEN = new ReplyError('ERR IID already exists for this producer with a different stream ID');

export const xsetid = command({
  syntax: 'XSETID key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]',
  summary: 'Sets the last id of a stream, and the counters from which the lag of its groups is worked out.',
  since: '5.0.0',
  arity: -3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    const key = args.next();
    const id = idOf(args.next());
    let added: Int64 | undefined;
    let maxDeleted = MIN_ID;
    while (!args.isDone) {
      if (args.accept('ENTRIESADDED', 1)) {
        added = args.int64();
        if (added < 0) throw NEGATIVE_ADDED;
      } else if (args.accept('MAXDELETEDID', 1)) {
        maxDeleted = idOf(args.next());
        if (id.isBefore(maxDeleted)) throw idBelow('the provided max_deleted_entry_id');
      } else {
        throw SYNTAX;
      }
    }
    change(call, key, ['xsetid'], (stream) => {
      if (id.isBefore(stream.maxDeletedId)) throw idBelow('current max_deleted_entry_id');
      if (id.isBefore(stream.log.last()?.id ?? MIN_ID)) throw idBelow('the target stream top item');
      if (added !== undefined && added < stream.length) throw TOO_FEW_ADDED;
      stream.setHistory(id, added ?? stream.entriesAdded, maxDeleted.isZero ? stream.maxDeletedId : maxDeleted);
    });
  },
});

export const xcfgset = command({
  syntax: 'XCFGSET key [IDMP-DURATION idmp-duration] [IDMP-MAXSIZE idmp-maxsize]',
  summary: 'Sets for how long, and for how many messages of each producer, a stream recognises a repeat.',
  since: '8.6.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    change(call, args.next(), [], (stream) => {
      let duration: number | undefined;
      let maxSize: number | undefined;
      if (args.isDone) throw NO_PARAMETER;
      while (!args.isDone) {
        if (args.accept('IDMP-DURATION', 1)) {
          duration = parameter(args, 'IDMP-DURATION', duration, MAX_IDMP_DURATION, 'seconds');
        } else if (args.accept('IDMP-MAXSIZE', 1)) {
          maxSize = parameter(args, 'IDMP-MAXSIZE', maxSize, MAX_IDMP_SIZE, 'entries');
        } else {
          throw SYNTAX;
        }
      }
      stream
        .editIdempotency()
        .configure(duration ?? stream.idempotency.duration, maxSize ?? stream.idempotency.maxSize);
    });
  },
});

export const xidmprecord = command({
  syntax: 'XIDMPRECORD key pid iid stream-id',
  summary: 'Notes that an existing entry came from a producer under an idempotent id, as a rewritten AOF needs to.',
  since: '8.6.2',
  arity: 5,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    const key = args.next();
    const producer = args.next().toString();
    const iid = args.next().toString();
    const id = idOf(args.next());
    if (producer === '') throw new ReplyError('ERR producer ID must be non-empty');
    if (iid === '') throw new ReplyError('ERR idempotent ID must be non-empty');
    change(call, key, [], (stream) => {
      if (stream.log.find(id) === undefined) throw NO_SUCH_ENTRY;
      stream.idempotency.sweep(call.engine.store.now);
      const known = stream.idempotency.find(producer, iid);
      if (known?.equals(id)) return;
      if (known !== undefined && !call.client.isReplaying) throw IID_TAKEN;
      stream.editIdempotency().record(producer, iid, id);
    });
  },
});

function change({ db, reply }: Call, key: Slice, events: string[], edit: (stream: Stream) => void): void {
  const exists = db.updateAside(key, Stream, events, (stream) => {
    edit(stream);
    return true;
  });
  if (!exists) throw NO_SUCH_KEY;
  reply.ok();
}

function idBelow(what: string): ReplyError {
  return new ReplyError(`ERR The ID specified in XSETID is smaller than ${what}`);
}

function parameter(args: Args, name: string, earlier: number | undefined, max: number, unit: string): number {
  if (earlier !== undefined) throw new ReplyError(`ERR ${name} specified multiple times`);
  const value = args.integer();
  if (value < 1 || value > max) throw new ReplyError(`ERR ${name} must be between 1 and ${max} ${unit}`);
  return value;
}
