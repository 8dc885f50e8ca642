/** The four ways in which a command can name a moment, and the deadline that each gives: milliseconds since 1970. */
import { int64Of } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { addInt64, type Int64, toInt64 } from '../../util/numbers/int64.ts';
import { ReplyError } from '../../util/reply-error.ts';

/** Seconds or milliseconds, from now or (`AT`) from 1970. */
export const TIME_FORMS = ['EX', 'PX', 'EXAT', 'PXAT'] as const;

export type TimeForm = (typeof TIME_FORMS)[number];

/** When a new deadline may be set: if there is none, if there is one, if the new one is later, or sooner. */
export const CONDITIONS = ['NX', 'XX', 'GT', 'LT'] as const;

export type Condition = (typeof CONDITIONS)[number];

/** `current` is Infinity for a key or a field that never expires. */
export function holds(condition: Condition, current: Int64, wanted: Int64): boolean {
  switch (condition) {
    case 'NX':
      return current === Infinity;
    case 'XX':
      return current !== Infinity;
    case 'GT':
      return wanted > current;
    case 'LT':
      return wanted < current;
  }
}

export function isRelative(form: TimeForm): boolean {
  return form === 'EX' || form === 'PX';
}

export function invalidExpireTime({ command }: Call): ReplyError {
  return new ReplyError(`ERR invalid expire time in '${command.name}' command`);
}

/** Takes any amount, as EXPIRE does. A deadline that does not fit in 64 bits is an invalid expire time. */
export function deadlineOf(call: Call, form: TimeForm, amount: Int64): Int64 {
  let deadline = form === 'EX' || form === 'EXAT' ? toMilliseconds(amount) : amount;
  if (deadline !== undefined && isRelative(form)) deadline = addInt64(deadline, call.engine.store.now);
  if (deadline === undefined) throw invalidExpireTime(call);
  return deadline;
}

/** Takes only an amount above zero, as SET's options do. */
export function positiveDeadlineOf(call: Call, form: TimeForm, word: Slice): Int64 {
  const amount = int64Of(word);
  if (amount <= 0) throw invalidExpireTime(call);
  return deadlineOf(call, form, amount);
}

function toMilliseconds(seconds: Int64): Int64 | undefined {
  const milliseconds = Number(seconds) * 1000;
  return Number.isSafeInteger(milliseconds) ? milliseconds : toInt64(BigInt(seconds) * 1000n);
}
