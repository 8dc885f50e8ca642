/** Commands that read or write fields and, in the same step, set when those fields expire. */
import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { Hash, NEVER } from '../../store/values/hash.ts';
import { Slice, type Word } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { TIME_FORMS } from '../shared/deadline.ts';
import { checkType, fieldDeadlineOf, readCounted, readFields, readFieldsAmongOptions } from './field-arguments.ts';
import { fieldEvent, PairsEvent } from './field-events.ts';
import { Retiming } from './retiming.ts';

const TIME_OPTIONS = 'EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds';

const BAD_COUNT = new ReplyError('ERR invalid number of fields');
const MISSING_TIME = new ReplyError('ERR missing expire time');
const SEVERAL_CONDITIONS = new ReplyError('ERR Only one of FXX or FNX arguments can be specified');

export const hgetdel = command({
  syntax: 'HGETDEL key FIELDS numfields field [field ...]',
  summary: 'Removes fields from a hash, and returns the values that they had.',
  since: '8.0.0',
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete')],
  run(call, args) {
    const { db, reply } = call;
    const key = args.next();
    checkType(call, key);
    const fields = readFields(args);
    const deleted: Slice[] = [];
    const values = db.update(key, Hash, fieldEvent('hdel', deleted), (hash) =>
      takeValues(hash, fields, (field) => {
        hash.delete(field);
        deleted.push(field);
      }),
    );
    if (deleted.length > 0) call.propagateList(['HDEL', key, ...fields]);
    reply.bulks(values ?? fields.map(() => undefined));
  },
});

export const hgetex = command({
  syntax: `HGETEX key [${TIME_OPTIONS} | PERSIST] FIELDS numfields field [field ...]`,
  summary: 'Returns the values of fields of a hash, and can set or remove their deadlines.',
  since: '8.0.0',
  arity: -5,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    const { db, reply } = call;
    const key = args.next();
    checkType(call, key);
    const lifetime = new LifetimeOption(call, args, 'PERSIST');
    const fields = readFieldsAmongOptions(
      args,
      () => readCounted(call, args, 1, BAD_COUNT),
      () => lifetime.read(),
    );
    const retiming = new Retiming(call, lifetime.deadline);
    const values = db.update(key, Hash, retiming.event, (hash) => {
      if (!lifetime.isGiven) return takeValues(hash, fields, () => {});
      hash.allowDeadlines();
      return takeValues(hash, fields, (field) => retiming.apply(hash, field));
    });
    retiming.propagate(key);
    reply.bulks(values ?? fields.map(() => undefined));
  },
});

export const hsetex = command({
  syntax: `HSETEX key [FNX | FXX] [${TIME_OPTIONS} | KEEPTTL] FIELDS numfields field value [field value ...]`,
  summary: 'Sets fields of a hash together with their deadline, optionally only if all or none of them exist.',
  since: '8.0.0',
  arity: -6,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'update')],
  run(call, args) {
    const key = args.next();
    const lifetime = new LifetimeOption(call, args, 'KEEPTTL');
    const { pairs, condition } = readPairsAndCondition(call, args, lifetime);
    const written = new PairsEvent('hset', pairs, 0);
    if (condition !== undefined) {
      const hash = call.db.read(key, Hash, 'write');
      if (written.fields.some((field) => (hash?.get(field) !== undefined) !== (condition === 'FXX'))) {
        call.reply.integer(0);
        return;
      }
    }
    if (call.engine.store.hasPassed(lifetime.deadline)) setExpiredPairs(call, key, pairs, written);
    else setPairs(call, key, pairs, written, lifetime);
    call.reply.integer(1);
  },
});

/** One of EX, PX, EXAT and PXAT with its time, or the command's own alternative to them. */
class LifetimeOption {
  isGiven = false;
  deadline: number = NEVER;
  /** Where the time stands among the command's words. */
  private timeIndex = 0;

  constructor(
    private readonly call: Call,
    private readonly args: Args,
    private readonly alternative: 'PERSIST' | 'KEEPTTL',
  ) {}

  /** False if the next word is not such an option. */
  read(): boolean {
    const { args, alternative } = this;
    const form = args.oneOf(TIME_FORMS);
    if (form === undefined && !args.accept(alternative)) return false;
    if (this.isGiven) {
      throw new ReplyError(`ERR Only one of EX, PX, EXAT, PXAT or ${alternative} arguments can be specified`);
    }
    this.isGiven = true;
    if (form === undefined) return true;
    if (args.isDone) throw MISSING_TIME;
    this.timeIndex = args.position;
    this.deadline = fieldDeadlineOf(this.call, args.next(), form);
    return true;
  }

  /** The command with its time given as PXAT, in which form it replays the same at any time. */
  absoluteCommand(): Word[] {
    const words: Word[] = this.call.argv.slice();
    words.splice(this.timeIndex - 1, 2, 'PXAT', this.deadline);
    return words;
  }
}

/** Copies of the fields' values. `afterRead` gets each field that exists, and may change it. */
function takeValues(hash: Hash, fields: readonly Slice[], afterRead: (field: Slice) => void): (Word | undefined)[] {
  return fields.map((field) => {
    const stored = hash.get(field);
    if (stored === undefined) return undefined;
    const value = stored instanceof Slice ? stored.copy() : stored;
    afterRead(field);
    return value;
  });
}

function readPairsAndCondition(
  call: Call,
  args: Args,
  lifetime: LifetimeOption,
): { pairs: Slice[]; condition: 'FNX' | 'FXX' | undefined } {
  let condition: 'FNX' | 'FXX' | undefined;
  const pairs = readFieldsAmongOptions(
    args,
    () => readCounted(call, args, 2, BAD_COUNT),
    () => {
      const given = args.oneOf(['FNX', 'FXX']);
      if (given === undefined) return lifetime.read();
      if (condition !== undefined) throw SEVERAL_CONDITIONS;
      condition = given;
      return true;
    },
  );
  return { pairs, condition };
}

/** Redis chooses the encoding by every word from the first field on, so options after the pairs count too. */
function reserve({ argv }: Call, hash: Hash, pairs: readonly Slice[]): void {
  hash.reserveFor(argv.slice(argv.indexOf(pairs[0])));
}

function setPairs(
  call: Call,
  key: Slice,
  pairs: readonly Slice[],
  written: PairsEvent,
  lifetime: LifetimeOption,
): void {
  const { deadline } = lifetime;
  const keepsDeadlines = lifetime.isGiven && deadline === NEVER;
  const events = deadline === NEVER ? written : [written, new PairsEvent('hexpire', pairs, 0)];
  call.db.upsert(key, Hash, events, (hash) => {
    reserve(call, hash, pairs);
    for (let i = 0; i < pairs.length; i += 2) {
      if (keepsDeadlines) hash.setKeepingDeadline(pairs[i], pairs[i + 1]);
      else hash.set(pairs[i], pairs[i + 1], deadline);
    }
  });
  if (deadline !== NEVER) call.propagateList(lifetime.absoluteCommand());
}

/** Each field is set and at once deleted. The last is deleted separately, so a new key notifies of both events. */
function setExpiredPairs(call: Call, key: Slice, pairs: readonly Slice[], written: PairsEvent): void {
  const { fields } = written;
  const last = fields.length - 1;
  call.db.upsert(key, Hash, written, (hash) => {
    reserve(call, hash, pairs);
    hash.allowDeadlines();
    fields.forEach((field, index) => {
      hash.set(field, pairs[index * 2 + 1]);
      if (index < last) hash.delete(field);
    });
  });
  call.db.update(key, Hash, fieldEvent('hdel', fields), (hash) => hash.delete(fields[last]));
  for (const field of fields) call.propagateAs('HDEL', key, field);
}
