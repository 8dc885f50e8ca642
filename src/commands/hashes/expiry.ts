/** Setting, reading and removing the deadlines of fields. Each command answers with one integer for each field. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command, type Declaration } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Hash, NEVER } from '../../store/values/hash.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { CONDITIONS, type Condition, holds, isRelative, type TimeForm } from '../shared/deadline.ts';
import { checkType, fieldDeadlineOf, readCounted, readFields, readFieldsAmongOptions } from './field-arguments.ts';
import { readLiveFields } from './live-fields.ts';
import { Retiming } from './retiming.ts';

const Outcome = { noField: -2, noDeadline: -1, conditionFailed: 0, changed: 1, deleted: 2 } as const;

const CLAUSE_TOO_SHORT = new ReplyError('ERR FIELDS requires at least numfields and one field argument');
const BAD_COUNT = new ReplyError('ERR Parameter `numFields` should be greater than 0');
const SEVERAL_CONDITIONS = new ReplyError('ERR Multiple condition flags specified');

export const hexpire = setter('HEXPIRE key seconds', 'EX', 'Makes fields of a hash expire after some seconds.');
export const hpexpire = setter(
  'HPEXPIRE key milliseconds',
  'PX',
  'Makes fields of a hash expire after some milliseconds.',
);
export const hexpireat = setter(
  'HEXPIREAT key unix-time-seconds',
  'EXAT',
  'Makes fields of a hash expire at a Unix time in seconds.',
);
export const hpexpireat = setter(
  'HPEXPIREAT key unix-time-milliseconds',
  'PXAT',
  'Makes fields of a hash expire at a Unix time in milliseconds.',
);

export const httl = getter('HTTL', 'EX', 'Tells how many seconds fields of a hash have left.');
export const hpttl = getter('HPTTL', 'PX', 'Tells how many milliseconds fields of a hash have left.');
export const hexpiretime = getter('HEXPIRETIME', 'EXAT', 'Tells when fields of a hash expire, in Unix seconds.');
export const hpexpiretime = getter('HPEXPIRETIME', 'PXAT', 'Tells when fields of a hash expire, in Unix milliseconds.');

export const hpersist = command({
  syntax: 'HPERSIST key FIELDS numfields field [field ...]',
  summary: 'Takes the deadlines off fields of a hash.',
  since: '7.4.0',
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    const key = args.next();
    checkType(call, key);
    const fields = readFields(args);
    const retiming = new Retiming(call, NEVER);
    const outcomes = call.db.update(key, Hash, retiming.event, (hash) =>
      fields.map((field) => {
        if (hash.deadline(field) === undefined) return Outcome.noField;
        return retiming.apply(hash, field) ? Outcome.changed : Outcome.noDeadline;
      }),
    );
    replyPerField(call.reply, fields, outcomes);
  },
});

function setter(head: string, form: TimeForm, summary: string): Declaration {
  return command({
    syntax: `${head} [NX | XX | GT | LT] FIELDS numfields field [field ...]`,
    summary,
    since: '7.4.0',
    arity: -6,
    flags: ['write', 'fast'],
    keys: [keyAt(1, 'RW', 'update')],
    run: (call, args) => setDeadlines(call, args, form),
  });
}

function setDeadlines(call: Call, args: Args, form: TimeForm): void {
  const key = args.next();
  checkType(call, key);
  const retiming = new Retiming(call, fieldDeadlineOf(call, args.next(), form));
  const { fields, condition } = readFieldsAndCondition(call, args);
  const outcomes = call.db.update(key, Hash, retiming.event, (hash) => {
    hash.allowDeadlines();
    return fields.map((field) => {
      const current = hash.deadline(field);
      if (current === undefined) return Outcome.noField;
      if (condition !== undefined && !holds(condition, current, retiming.deadline)) return Outcome.conditionFailed;
      retiming.apply(hash, field);
      return retiming.deletes ? Outcome.deleted : Outcome.changed;
    });
  });
  retiming.propagate(key);
  replyPerField(call.reply, fields, outcomes);
}

function readFieldsAndCondition(call: Call, args: Args): { fields: Slice[]; condition: Condition | undefined } {
  const conditions: Condition[] = [];
  const fields = readFieldsAmongOptions(
    args,
    () => {
      if (args.remaining < 2) throw CLAUSE_TOO_SHORT;
      return readCounted(call, args, 1, BAD_COUNT);
    },
    () => {
      const condition = args.oneOf(CONDITIONS);
      if (condition !== undefined && !conditions.includes(condition)) conditions.push(condition);
      return condition !== undefined;
    },
  );
  if (conditions.length > 1) throw SEVERAL_CONDITIONS;
  return { fields, condition: conditions.at(0) };
}

function getter(name: string, form: TimeForm, summary: string): Declaration {
  return command({
    syntax: `${name} key FIELDS numfields field [field ...]`,
    summary,
    since: '7.4.0',
    arity: -5,
    flags: ['readonly', 'fast'],
    keys: [keyAt(1, 'RO', 'access')],
    tips: isRelative(form) ? ['nondeterministic_output'] : [],
    run(call, args) {
      const hash = readLiveFields(call, args.next());
      const fields = readFields(args);
      const times = fields.map((field) => describeDeadline(hash?.deadline(field), call.engine.store.now, form));
      replyPerField(call.reply, fields, times);
    },
  });
}

function describeDeadline(deadline: number | undefined, now: number, form: TimeForm): number {
  if (deadline === undefined || deadline <= now) return Outcome.noField;
  if (deadline === NEVER) return Outcome.noDeadline;
  const milliseconds = isRelative(form) ? deadline - now : deadline;
  return form === 'EX' || form === 'EXAT' ? Math.ceil(milliseconds / 1000) : milliseconds;
}

/** There are no `outcomes` when the key is missing, and then so is every field. */
function replyPerField(reply: Reply, fields: readonly Slice[], outcomes: readonly number[] | undefined): void {
  reply.array(fields.length);
  for (let i = 0; i < fields.length; i++) reply.integer(outcomes?.[i] ?? Outcome.noField);
}
