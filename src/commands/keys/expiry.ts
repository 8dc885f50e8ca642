/** Setting and reading a key's deadline. However it was given, it is stored and propagated as Unix milliseconds. */
import { type Args, int64Of } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command, type Declaration } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { addInt64, type Int64 } from '../../util/numbers/int64.ts';
import { cString, ReplyError } from '../../util/reply-error.ts';
import { CONDITIONS, type Condition, deadlineOf, holds, isRelative, type TimeForm } from '../shared/deadline.ts';

const NX_WITH_OTHERS = new ReplyError('ERR NX and XX, GT or LT options at the same time are not compatible');
const GT_WITH_LT = new ReplyError('ERR GT and LT options at the same time are not compatible');

const NO_KEY = -2;
const NO_DEADLINE = -1;

export const expire = setter('EXPIRE key seconds', 'EX', '1.0.0', 'Makes a key expire after some seconds.');
export const pexpire = setter('PEXPIRE key milliseconds', 'PX', '2.6.0', 'Makes a key expire after some milliseconds.');
export const expireat = setter('EXPIREAT key unix-time-seconds', 'EXAT', '1.2.0', 'Makes a key expire at a Unix time.');
export const pexpireat = setter(
  'PEXPIREAT key unix-time-milliseconds',
  'PXAT',
  '2.6.0',
  'Makes a key expire at a Unix time in milliseconds.',
);

export const ttl = getter('TTL key', 'EX', '1.0.0', 'Returns the seconds that a key has left.');
export const pttl = getter('PTTL key', 'PX', '2.6.0', 'Returns the milliseconds that a key has left.');
export const expiretime = getter('EXPIRETIME key', 'EXAT', '7.0.0', 'Returns the Unix time at which a key expires.');
export const pexpiretime = getter('PEXPIRETIME key', 'PXAT', '7.0.0', "Returns a key's deadline in Unix milliseconds.");

export const persist = command({
  syntax: 'PERSIST key',
  summary: 'Lets a key live for ever.',
  since: '2.2.0',
  arity: 2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run({ db, reply }, args) {
    reply.integer(db.setDeadline(args.next(), undefined));
  },
});

function setter(syntax: string, form: TimeForm, since: string, summary: string): Declaration {
  return command({
    syntax: `${syntax} [NX | XX | GT | LT]`,
    summary,
    since,
    arity: -3,
    flags: ['write', 'fast'],
    keys: [keyAt(1, 'RW', 'update')],
    run: (call, args) => call.reply.integer(setDeadline(call, args, form)),
  });
}

function getter(syntax: string, form: TimeForm, since: string, summary: string): Declaration {
  return command({
    syntax,
    summary,
    since,
    arity: 2,
    flags: ['readonly', 'fast'],
    keys: [keyAt(1, 'RO', 'access')],
    tips: isRelative(form) ? ['nondeterministic_output'] : [],
    run({ db, engine, reply }, args) {
      const stored = db.lookup(args.next(), 'peek');
      const deadline = stored?.deadline;
      if (deadline === undefined) reply.integer(stored === undefined ? NO_KEY : NO_DEADLINE);
      else reply.integer(inForm(deadline, form, engine.store.now));
    },
  });
}

function setDeadline(call: Call, args: Args, form: TimeForm): boolean {
  const { db, engine } = call;
  const key = args.next();
  const amount = args.next();
  const conditions = conditionsOf(args);
  const deadline = deadlineOf(call, form, int64Of(amount));
  const stored = db.lookup(key, 'write');
  if (stored === undefined || !conditions.every((each) => holds(each, stored.deadline ?? Infinity, deadline)))
    return false;
  if (engine.store.hasPassed(deadline)) {
    call.propagateAs(engine.store.removal('expire'), key);
    return db.delete(key);
  }
  call.propagateAs('PEXPIREAT', key, deadline, ...conditions);
  return db.setDeadline(key, deadline);
}

function conditionsOf(args: Args): Condition[] {
  const given: Condition[] = [];
  while (!args.isDone) {
    const condition = args.oneOf(CONDITIONS);
    if (condition === undefined) throw unsupportedOption(args.next());
    if (!given.includes(condition)) given.push(condition);
  }
  if (given.includes('NX') && given.length > 1) throw NX_WITH_OTHERS;
  if (given.includes('GT') && given.includes('LT')) throw GT_WITH_LT;
  return given;
}

/** Redis trims line breaks off the end. Without the lookbehind, a long run of them would take quadratic time. */
function unsupportedOption(word: Slice): ReplyError {
  return new ReplyError(`ERR Unsupported option ${cString(word).replace(/(?<![\r\n])[\r\n]+$/, '')}`);
}

/** Seconds are rounded to the nearest. */
function inForm(deadline: Int64, form: TimeForm, now: number): Int64 {
  const milliseconds = isRelative(form) ? (addInt64(deadline, -now) ?? 0) : deadline;
  if (milliseconds < 0) return 0;
  if (form === 'PX' || form === 'PXAT') return milliseconds;
  return milliseconds < 2 ** 48 ? Math.round(Number(milliseconds) / 1000) : (BigInt(milliseconds) + 500n) / 1000n;
}
