/** Popping from one list and pushing to another in one step, so that a queue's job is always in one of them. */
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { secondsTimeout } from '../../engine/timeouts.ts';
import { type End, List } from '../../store/values/list.ts';
import { asSlice } from '../../structures/listpack-format.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { waitToPop } from '../shared/pops.ts';
import { endOf, popEvent, pushEvent } from './ends.ts';

const SOURCE_AND_DESTINATION = [keyAt(1, 'RW', 'access', 'delete'), keyAt(2, 'RW', 'insert')];

interface Route {
  readonly source: Slice;
  readonly destination: Slice;
  readonly from: End;
  readonly to: End;
}

export const lmove = command({
  syntax: 'LMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT>',
  summary: 'Moves an element from an end of one list to an end of another.',
  since: '6.2.0',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: SOURCE_AND_DESTINATION,
  run(call, args) {
    const route = { source: args.next(), destination: args.next(), from: endOf(args), to: endOf(args) };
    if (!move(call, route)) call.reply.null();
  },
});

export const rpoplpush = command({
  syntax: 'RPOPLPUSH source destination',
  summary: 'Moves the tail of one list to the head of another.',
  since: '1.2.0',
  arity: 3,
  flags: ['write', 'denyoom'],
  keys: SOURCE_AND_DESTINATION,
  run(call, args) {
    if (!move(call, { source: args.next(), destination: args.next(), from: 'RIGHT', to: 'LEFT' })) call.reply.null();
  },
});

export const blmove = command({
  syntax: 'BLMOVE source destination <LEFT | RIGHT> <LEFT | RIGHT> timeout',
  summary: 'Moves an element from an end of one list to an end of another, or waits for one.',
  since: '6.2.0',
  arity: 6,
  flags: ['write', 'denyoom', 'blocking'],
  keys: SOURCE_AND_DESTINATION,
  run(call, args) {
    const route = { source: args.next(), destination: args.next(), from: endOf(args), to: endOf(args) };
    if (moveOrWait(call, route, args.next())) call.propagateList(['LMOVE', ...call.argv.slice(1, -1)]);
  },
});

export const brpoplpush = command({
  syntax: 'BRPOPLPUSH source destination timeout',
  summary: 'Moves the tail of one list to the head of another, or waits for one.',
  since: '2.2.0',
  arity: 4,
  flags: ['write', 'denyoom', 'blocking'],
  keys: SOURCE_AND_DESTINATION,
  run(call, args) {
    const route: Route = { source: args.next(), destination: args.next(), from: 'RIGHT', to: 'LEFT' };
    if (moveOrWait(call, route, args.next())) call.propagateAs('RPOPLPUSH', route.source, route.destination);
  },
});

function moveOrWait(call: Call, route: Route, timeout: Slice): boolean {
  const timeoutMs = secondsTimeout(timeout, call.engine.store.now);
  if (move(call, route)) return true;
  // Where it cannot block it answers as LMOVE does, with a null bulk string. A timeout gives a null array.
  if (call.mayBlock) waitToPop(call, List, [route.source], timeoutMs);
  else call.reply.null();
  return false;
}

/** Replies with the element. False if the source is missing. */
function move({ db, reply }: Call, { source, destination, from, to }: Route): boolean {
  const list = db.read(source, List, 'silent');
  if (list === undefined) return false;
  const element = list.peek(from);
  reply.bulk(element);
  if (source.equals(destination)) {
    db.update(source, List, [pushEvent(to), popEvent(from)], (same) => same.rotate(from, to));
  } else {
    // Pushing first leaves the source whole if the destination is of another type.
    db.upsert(destination, List, pushEvent(to), (target) => target.push(to, [asSlice(element)]));
    db.update(source, List, popEvent(from), (origin) => origin.drop(from, 1));
  }
  return true;
}
