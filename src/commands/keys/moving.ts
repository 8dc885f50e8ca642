/** Giving a value another name or database. Its deadline goes with it. */

import type { Args } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { requireHeap } from '../../engine/heap-room.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { ModuleValue, moduleTypeOf } from '../../rdb/module-value.ts';
import type { Database } from '../../store/database.ts';
import { genericEvent } from '../../store/events.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { NO_SUCH_KEY, ReplyError, SYNTAX } from '../../util/reply-error.ts';
import { databaseAt, databaseIndexOf, refuseInCluster } from '../shared/database-index.ts';

const NOT_COPYABLE = new ReplyError('ERR not supported for this module key');
const SAME_OBJECT = new ReplyError('ERR source and destination objects are the same');
const COPIED = genericEvent('copy_to');

export const rename = command({
  syntax: 'RENAME key newkey',
  summary: 'Gives a key a new name, replacing whatever had it.',
  since: '1.0.0',
  arity: 3,
  flags: ['write'],
  keys: [keyAt(1, 'RW', 'access', 'delete'), keyAt(2, 'OW', 'update')],
  run({ db, reply }, args) {
    renameKey(db, args.next(), args.next(), true);
    reply.ok();
  },
});

export const renamenx = command({
  syntax: 'RENAMENX key newkey',
  summary: 'Gives a key a new name, if that name is free.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'delete'), keyAt(2, 'OW', 'insert')],
  run({ db, reply }, args) {
    reply.integer(renameKey(db, args.next(), args.next(), false));
  },
});

export const move = command({
  syntax: 'MOVE key db',
  summary: 'Moves a key to another database, if its name is free there.',
  since: '1.0.0',
  arity: 3,
  flags: ['write', 'fast'],
  keys: [keyAt(1, 'RW', 'access', 'update')],
  run(call, args) {
    const { db, reply } = call;
    refuseInCluster(call, 'MOVE');
    const key = args.next();
    const target = databaseAt(call, databaseIndexOf(args.next()));
    if (target === db) throw SAME_OBJECT;
    const moves = db.lookup(key, 'write') !== undefined && target.lookup(key, 'write') === undefined;
    if (moves) db.move(key, target, key, 'move');
    reply.integer(moves);
  },
});

export const copy = command({
  syntax: 'COPY source destination [DB destination-db] [REPLACE]',
  summary: 'Copies a value to another key.',
  since: '6.2.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RO', 'access'), keyAt(2, 'OW', 'update')],
  run(call, args) {
    const { db, reply } = call;
    const source = args.next();
    const destination = args.next();
    const { target, replaces } = copyOptions(call, args);
    if (target === db && source.equals(destination)) throw SAME_OBJECT;
    const stored = db.lookup(source);
    const copies = stored !== undefined && (replaces || target.lookup(destination, 'write') === undefined);
    if (copies) {
      const { value, deadline, isRaw } = stored;
      if (value instanceof ModuleValue && moduleTypeOf(value).refusesCopy) throw NOT_COPYABLE;
      const options = { deadline, raw: isRaw, text: value instanceof Slice && stored.encoding === 'embstr' };
      if (!(value instanceof Slice)) requireHeap(call.engine, value.heapBytes);
      const duplicate = value instanceof Slice ? value : value.clone();
      target.recreate(destination, () => target.put(destination, duplicate, COPIED, options));
    }
    reply.integer(copies);
  },
});

function renameKey(db: Database, key: Slice, newKey: Slice, replaces: boolean): boolean {
  if (db.lookup(key, 'write') === undefined) throw NO_SUCH_KEY;
  if (key.equals(newKey) || (!replaces && db.lookup(newKey, 'write') !== undefined)) return false;
  db.move(key, db, newKey, 'rename');
  return true;
}

function copyOptions(call: Call, args: Args): { target: Database; replaces: boolean } {
  let target = call.db;
  let replaces = false;
  while (!args.isDone) {
    if (args.accept('REPLACE')) replaces = true;
    else if (args.accept('DB')) target = databaseAt(call, databaseIndexOf(args.next()));
    else throw SYNTAX;
  }
  if (target.id !== 0) refuseInCluster(call, 'Copying to another database');
  return { target, replaces };
}
