import { command } from '../../../engine/command.ts';
import { keyAt } from '../../../engine/key-specs.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { ArrayValue } from '../array-value.ts';
import type { Index } from '../indexes.ts';
import { indexIn, overflows, WRITES } from './shared.ts';

const OVERFLOW = new ReplyError('ERR array index overflow');
const DELETES = { ...WRITES, keys: [keyAt(1, 'RW', 'delete')] };

export const arset = command({
  ...WRITES,
  syntax: 'ARSET key index value [value ...]',
  summary: 'Sets consecutive elements of an array, and counts those that are new.',
  arity: -4,
  run({ db, reply }, args) {
    const key = args.next();
    const start = indexIn(args.next());
    if (overflows(start, args.remaining)) throw OVERFLOW;
    const added = db.upsert(key, ArrayValue, 'arset', (array) => {
      const before = array.elements.count;
      array.setRun(start, args.rest());
      return array.elements.count - before;
    });
    reply.integer(added);
  },
});

export const armset = command({
  ...WRITES,
  syntax: 'ARMSET key index value [index value ...]',
  summary: 'Sets elements at several indexes of an array, and counts those that are new.',
  arity: -4,
  run({ db, reply }, args) {
    const key = args.next();
    if (args.remaining % 2 !== 0) throw wrongArity('armset');
    const words = args.rest();
    const indexes: Index[] = [];
    for (let i = 0; i < words.length; i += 2) indexes.push(indexIn(words[i]));
    const added = db.upsert(key, ArrayValue, 'armset', (array) => {
      const before = array.elements.count;
      for (let i = 0; i < indexes.length; i++) array.set(indexes[i], words[2 * i + 1]);
      return array.elements.count - before;
    });
    reply.integer(added);
  },
});

export const ardel = command({
  ...DELETES,
  syntax: 'ARDEL key index [index ...]',
  summary: 'Deletes elements of an array. The others keep their indexes.',
  arity: -3,
  flags: ['write', 'fast'],
  run({ db, reply }, args) {
    const key = args.next();
    const indexes = args.rest().map(indexIn);
    const deleted = db.update(key, ArrayValue, 'ardel', (array) =>
      indexes.reduce((sum: number, index) => sum + array.delete(index, index), 0),
    );
    reply.integer(deleted ?? 0);
  },
});

export const ardelrange = command({
  ...DELETES,
  syntax: 'ARDELRANGE key start end [start end ...]',
  summary: 'Deletes the elements in ranges of an array.',
  arity: -4,
  flags: ['write'],
  run({ db, reply }, args) {
    const key = args.next();
    if (args.remaining % 2 !== 0) throw wrongArity('ardelrange');
    const bounds = args.rest().map(indexIn);
    const deleted = db.update(key, ArrayValue, 'ardelrange', (array) => {
      let count = 0;
      for (let i = 0; i < bounds.length; i += 2) {
        const start = bounds[i];
        const end = bounds[i + 1];
        count += start <= end ? array.delete(start, end) : array.delete(end, start);
      }
      return count;
    });
    reply.integer(deleted ?? 0);
  },
});
