import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';

export const get = command({
  syntax: 'GET key',
  summary: 'Returns the string at a key.',
  since: '1.0.0',
  arity: 2,
  flags: ['readonly', 'fast'],
  keys: [keyAt(1, 'RO', 'access')],
  run({ db, reply }, args) {
    reply.bulk(db.readString(args.next()));
  },
});

export const set = command({
  syntax: 'SET key value',
  summary: 'Makes a key hold a string.',
  since: '1.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'access', 'update', 'variable_flags')],
  run({ db, reply }, args) {
    const key = args.next();
    const value = args.next();
    args.end();
    db.put(key, value, 'set');
    reply.ok();
  },
});
