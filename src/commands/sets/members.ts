import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { SetValue } from '../../store/values/set.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { NOT_POSITIVE, SYNTAX } from '../../util/reply-error.ts';
import { readSampleRequest, replyWithSample } from '../shared/sampling.ts';
import { cursorOf, replyEmptyScan, replyScan, scanOptions } from '../shared/scan.ts';
import { replyWithMembers } from './reply.ts';

/** SPOP is propagated as SREMs of at most this many members, so that no propagated command is huge. */
const MEMBERS_PER_SREM = 1024;

export const sadd = command({
  syntax: 'SADD key member [member ...]',
  summary: 'Puts members in a set, and counts those that are new.',
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'denyoom', 'fast'],
  keys: [keyAt(1, 'RW', 'insert')],
  run({ db, reply }, args) {
    const added = db.upsert(args.next(), SetValue, 'sadd', (set) => {
      set.reserve(args.remaining, args.argv[args.position]);
      return args.countRest((member) => set.add(member));
    });
    reply.integer(added);
  },
});

export const srem = command({
  syntax: 'SREM key member [member ...]',
  summary: 'Takes members out of a set.',
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'delete')],
  run({ db, reply }, args) {
    const removed = db.update(args.next(), SetValue, 'srem', (set) => args.countRest((member) => set.delete(member)));
    reply.integer(removed ?? 0);
  },
});

export const smove = command({
  syntax: 'SMOVE source destination member',
  summary: 'Takes a member out of one set and puts it in another.',
  since: '1.0.0',
  arity: 4,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete'), keyAt(2, 'RW', 'insert')],
  run({ db, reply }, args) {
    const [source, destination, member] = args.rest();
    const from = db.read(source, SetValue, 'write');
    // The destination's type is checked before anything leaves the source.
    if (from !== undefined) db.read(destination, SetValue, 'write');
    const isMember = from?.has(member) ?? false;
    if (isMember && !source.equals(destination)) {
      db.update(source, SetValue, 'srem', (set) => set.delete(member));
      db.upsert(destination, SetValue, 'sadd', (set) => {
        if (set.isEmpty) set.reserve(1, member);
        set.add(member);
      });
    }
    reply.integer(isMember);
  },
});

export const spop = command({
  syntax: 'SPOP key [count]',
  summary: 'Takes members out of a set at random, and returns them.',
  since: '1.0.0',
  arity: -2,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    if (args.remaining > 1) throw SYNTAX;
    if (args.isDone) popOne(call, key);
    else popSeveral(call, key, args.integerIn(0, INT64_MAX, NOT_POSITIVE));
  },
});

export const scard = command({
  syntax: 'SCARD key',
  summary: 'Counts the members of a set.',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.integer(db.read(args.next(), SetValue)?.size ?? 0);
  },
});

export const sismember = command({
  syntax: 'SISMEMBER key member',
  summary: 'Tells whether a set has a member.',
  since: '1.0.0',
  arity: 3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO')],
  run({ db, reply }, args) {
    reply.integer(db.read(args.next(), SetValue)?.has(args.next()) ?? false);
  },
});

export const smismember = command({
  syntax: 'SMISMEMBER key member [member ...]',
  summary: 'Tells, for each of several members, whether a set has it.',
  since: '6.2.0',
  arity: -3,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    const set = db.read(args.next(), SetValue);
    reply.array(args.remaining);
    for (const member of args.rest()) reply.integer(set?.has(member) ?? false);
  },
});

export const smembers = command({
  syntax: 'SMEMBERS key',
  summary: 'Lists the members of a set.',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output_order'],
  run({ db, reply }, args) {
    replyWithMembers(reply, db.read(args.next(), SetValue));
  },
});

export const srandmember = command({
  syntax: 'SRANDMEMBER key [count]',
  summary: 'Picks members of a set at random. A negative count lets them repeat.',
  since: '1.0.0',
  arity: -2,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    if (args.remaining > 1) throw SYNTAX;
    const request = readSampleRequest(args);
    replyWithSample<void>(call, call.db.read(key, SetValue), request);
  },
});

export const sscan = command({
  syntax: 'SSCAN key cursor [MATCH pattern] [COUNT count]',
  summary: 'Lists the members of a set, a page at a time.',
  since: '2.8.0',
  arity: -3,
  flags: ['readonly'],
  keys: [keyAt(1, 'RO', 'access')],
  tips: ['nondeterministic_output'],
  run(call, args) {
    const key = args.next();
    const cursor = cursorOf(args.next());
    const set = call.db.read(key, SetValue);
    if (set === undefined) replyEmptyScan(call.reply);
    else replyScan(call.reply, cursor, scanOptions(args), (from, offer) => set.scan(from, offer));
  },
});

function popOne(call: Call, key: Slice): void {
  const member = call.db.update(key, SetValue, 'spop', (set) => set.pop());
  if (member !== undefined) call.propagateAs('SREM', key, member);
  call.reply.bulk(member);
}

function popSeveral(call: Call, key: Slice, count: number): void {
  const { db, reply } = call;
  const whole = db.read(key, SetValue, 'write');
  if (whole === undefined || count >= whole.size) {
    replyWithMembers(reply, whole);
    if (whole === undefined) return;
    db.update(key, SetValue, 'spop', (set) => set.clear());
    call.propagateAs(call.engine.store.removal('server-del'), key);
    return;
  }
  const popped = db.update(key, SetValue, 'spop', (set) => Array.from({ length: count }, () => set.pop())) ?? [];
  for (let i = 0; i < count; i += MEMBERS_PER_SREM) {
    call.propagateList(['SREM', key, ...popped.slice(i, i + MEMBERS_PER_SREM)]);
  }
  reply.set(count);
  for (const member of popped) reply.bulk(member);
}
