/** INCREX: a counter with bounds and a deadline, which is all that a rate limiter needs, in one command. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { PutOptions } from '../../store/database.ts';
import { EXPIRY_REMOVED, EXPIRY_SET } from '../../store/events.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Int64 } from '../../util/numbers/int64.ts';
import { ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { positiveDeadlineOf, TIME_FORMS, type TimeForm } from '../shared/deadline.ts';
import { type BoundedStep, floatStep, integerStep, type Limits } from './bounded-step.ts';
import { deleteAsExpired } from './expired.ts';

interface Request {
  readonly step: BoundedStep;
  readonly time: { readonly form: TimeForm; readonly amount: Slice } | undefined;
  readonly persists: boolean;
  /** ENX: the deadline is only for a key that has none. */
  readonly keepsDeadline: boolean;
}

const ENX_NEEDS_TIME = new ReplyError('ERR ENX flag requires an expiration');

export const increx = command({
  syntax:
    'INCREX key [BYFLOAT float | BYINT integer] [SATURATE] [LBOUND lowerbound] [UBOUND upperbound] ' +
    '[EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds | PERSIST] [ENX]',
  summary: 'Adds to a number within bounds and sets when it expires. Returns the number and what was added.',
  since: '8.8.0',
  arity: -2,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    const { db, reply } = call;
    const key = args.next();
    const request = parseRequest(args);
    const { step, time } = request;
    const deadline = time && positiveDeadlineOf(call, time.form, time.amount);
    const { value, added, isTaken } = step.from(db.readString(key, 'silent'));
    reply.array(2);
    const start = reply.length;
    writeNumber(reply, value);
    if (isTaken) {
      // The reply `:<digits>\r\n` spells an integer, so it need not be written out again.
      const text = typeof value === 'string' ? Slice.from(value) : new Slice(reply.buffer, start + 1, reply.length - 2);
      store(call, key, text, request, deadline);
    }
    writeNumber(reply, added);
  },
});

function writeNumber(reply: Reply, number: Int64 | string): void {
  if (typeof number === 'string') reply.doubleText(number);
  else reply.integer(number);
}

function parseRequest(args: Args): Request {
  const limits: Limits = { lower: undefined, upper: undefined, saturates: false };
  let stepWithin: ((limits: Limits) => BoundedStep) | undefined;
  let time: Request['time'];
  let persists = false;
  let keepsDeadline = false;
  while (!args.isDone) {
    const form = time || persists ? undefined : args.oneOf(TIME_FORMS);
    if (form !== undefined) time = { form, amount: args.next() };
    else if (!stepWithin && args.accept('BYINT')) stepWithin = integerStep(args.next());
    else if (!stepWithin && args.accept('BYFLOAT')) stepWithin = floatStep(args.next());
    else if (!limits.lower && args.accept('LBOUND')) limits.lower = args.next();
    else if (!limits.upper && args.accept('UBOUND')) limits.upper = args.next();
    else if (!limits.saturates && args.accept('SATURATE')) limits.saturates = true;
    else if (!time && !persists && !keepsDeadline && args.accept('PERSIST')) persists = true;
    else if (!persists && !keepsDeadline && args.accept('ENX')) keepsDeadline = true;
    else throw SYNTAX;
  }
  const step = (stepWithin ?? integerStep(undefined))(limits);
  if (keepsDeadline && time === undefined) throw ENX_NEEDS_TIME;
  return { step, time, persists, keepsDeadline };
}

function store(call: Call, key: Slice, value: Slice, request: Request, deadline: Int64 | undefined): void {
  const { db } = call;
  const { event } = request.step;
  const hadDeadline = db.lookup(key, 'silent')?.deadline !== undefined;
  const asNumber = (deadline: PutOptions['deadline']): PutOptions => ({
    deadline,
    derived: true,
    text: event === 'incrbyfloat',
  });
  if (request.persists) {
    db.put(key, value, hadDeadline ? [event, EXPIRY_REMOVED] : event, asNumber(undefined));
    call.propagateAs('SET', key, value);
  } else if (deadline === undefined || (request.keepsDeadline && hadDeadline)) {
    db.put(key, value, event, asNumber('keep'));
    call.propagateAs('SET', key, value, 'KEEPTTL');
  } else if (call.engine.store.hasPassed(deadline)) {
    deleteAsExpired(call, key);
  } else {
    db.put(key, value, [event, EXPIRY_SET], asNumber(deadline));
    call.propagateAs('SET', key, value, 'PXAT', deadline);
  }
}
