import { command } from '../../engine/command.ts';
import { keyAt } from '../../engine/key-specs.ts';
import { List } from '../../store/values/list.ts';
import { INT64_MAX } from '../../util/numbers/int64.ts';
import { NO_SUCH_KEY, ReplyError } from '../../util/reply-error.ts';
import { resolveIndex, resolveRange } from '../shared/indexes.ts';

const OUT_OF_RANGE = new ReplyError('ERR index out of range');
const NO_PIVOT = -1;

export const linsert = command({
  syntax: 'LINSERT key <BEFORE | AFTER> pivot element',
  summary: 'Inserts an element beside the first one that equals the pivot.',
  since: '2.2.0',
  arity: 5,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'insert')],
  run({ db, reply }, args) {
    const key = args.next();
    const where = args.keyword(['BEFORE', 'AFTER']);
    const pivot = args.next();
    const element = args.next();
    const size = db.update(key, List, 'linsert', (list) => {
      // As in Redis, the encoding may change even if the pivot is not found.
      list.makeRoom([element]);
      let index = NO_PIVOT;
      list.search(pivot, 'LEFT', Infinity, (found) => {
        index = found;
        return false;
      });
      if (index === NO_PIVOT) return NO_PIVOT;
      list.insert(index, where === 'BEFORE' ? 'LEFT' : 'RIGHT', element);
      return list.size;
    });
    reply.integer(size ?? 0);
  },
});

export const lset = command({
  syntax: 'LSET key index element',
  summary: 'Replaces the element at an index.',
  since: '1.0.0',
  arity: 4,
  flags: ['write', 'denyoom'],
  keys: [keyAt(1, 'RW', 'update')],
  run({ db, reply }, args) {
    const wasSet = db.update(args.next(), List, 'lset', (list) => {
      const given = args.int64();
      // Redis keeps only the low 32 bits of this index.
      const index = resolveIndex(typeof given === 'number' ? given | 0 : Number(BigInt.asIntN(32, given)), list.size);
      const element = args.next();
      list.makeRoom([element]);
      if (index !== undefined) list.set(index, element);
      return index !== undefined;
    });
    if (!wasSet) throw wasSet === undefined ? NO_SUCH_KEY : OUT_OF_RANGE;
    reply.ok();
  },
});

export const lrem = command({
  syntax: 'LREM key count element',
  summary: 'Removes equal elements: some from the head, some from the tail, or all.',
  since: '1.0.0',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW', 'delete')],
  run({ db, reply }, args) {
    const key = args.next();
    const count = args.integerIn(-INT64_MAX);
    const end = count < 0 ? 'RIGHT' : 'LEFT';
    const removed = db.update(key, List, 'lrem', (list) => list.remove(args.next(), end, Math.abs(count) || Infinity));
    reply.integer(removed ?? 0);
  },
});

export const ltrim = command({
  syntax: 'LTRIM key start stop',
  summary: 'Keeps only the elements between two indexes.',
  since: '1.0.0',
  arity: 4,
  flags: ['write'],
  keys: [keyAt(1, 'RW', 'delete')],
  run({ db, reply }, args) {
    const key = args.next();
    const start = args.integer();
    const stop = args.integer();
    db.update(key, List, 'ltrim', (list) => list.trim(...resolveRange(start, stop, list.size)));
    reply.ok();
  },
});
