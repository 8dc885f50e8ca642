import { command } from '../../../engine/command.ts';
import type { Reply, Tree } from '../../../protocol/reply.ts';
import { NO_SUCH_KEY, ReplyError, SYNTAX, wrongArity } from '../../../util/reply-error.ts';
import { ArrayValue } from '../array-value.ts';
import { distance, END, plus } from '../indexes.ts';
import type { SparseArrayView } from '../sparse-array.ts';
import { indexIn, limitIn, READS, READS_FAST, replyIndex } from './shared.ts';

const LONGEST_RANGE = 1_000_000;
const RANGE_TOO_LONG = new ReplyError(`ERR range exceeds maximum of ${LONGEST_RANGE} items`);

export const arget = command({
  ...READS_FAST,
  syntax: 'ARGET key index',
  summary: 'Returns the element at an index of an array.',
  arity: 3,
  run({ db, reply }, args) {
    const array = db.read(args.next(), ArrayValue);
    const index = indexIn(args.next());
    reply.bulk(array?.elements.get(index));
  },
});

export const armget = command({
  ...READS_FAST,
  syntax: 'ARMGET key index [index ...]',
  summary: 'Returns the elements at several indexes of an array.',
  arity: -3,
  run({ db, reply }, args) {
    const elements = db.read(args.next(), ArrayValue)?.elements;
    reply.array(args.remaining);
    while (!args.isDone) {
      const index = indexIn(args.next());
      reply.bulk(elements?.get(index));
    }
  },
});

export const argetrange = command({
  ...READS,
  syntax: 'ARGETRANGE key start end',
  summary: 'Returns what is at each index of a range, with a null for each gap. It goes backwards if start is higher.',
  arity: 4,
  run({ db, reply }, args) {
    const key = args.next();
    const start = indexIn(args.next());
    const end = indexIn(args.next());
    const elements = db.read(key, ArrayValue)?.elements;
    const count = Math.abs(distance(start, end)) + 1;
    if (count > LONGEST_RANGE) throw RANGE_TOO_LONG;
    const step = start > end ? -1 : 1;
    reply.array(count);
    for (let i = 0; i < count; i++) reply.bulk(elements?.get(plus(start, i * step)));
  },
});

export const arscan = command({
  ...READS,
  syntax: 'ARSCAN key start end [LIMIT limit]',
  summary: 'Returns the elements in a range of an array with their indexes, and skips the gaps.',
  arity: -4,
  run({ db, reply }, args) {
    const key = args.next();
    const start = indexIn(args.next());
    const end = indexIn(args.next());
    if (!args.isDone && args.remaining !== 2) throw wrongArity('arscan');
    if (!args.isDone) args.keyword(['LIMIT']);
    const limit = args.isDone ? Infinity : limitIn(args);
    const elements = db.read(key, ArrayValue)?.elements;
    reply.counted('array', () => {
      let count = 0;
      elements?.scan(start, end, (index, element) => {
        reply.array(2);
        replyIndex(reply, index);
        reply.bulk(element);
        return ++count === limit;
      });
      return count;
    });
  },
});

export const arlen = command({
  ...READS_FAST,
  syntax: 'ARLEN key',
  summary: "Returns an array's highest index plus one.",
  arity: 2,
  run({ db, reply }, args) {
    replyIndex(reply, db.read(args.next(), ArrayValue)?.elements.length ?? 0);
  },
});

export const arcount = command({
  ...READS_FAST,
  syntax: 'ARCOUNT key',
  summary: 'Counts the elements of an array.',
  arity: 2,
  run({ db, reply }, args) {
    reply.integer(db.read(args.next(), ArrayValue)?.elements.count ?? 0);
  },
});

export const arinfo = command({
  ...READS,
  syntax: 'ARINFO key [FULL]',
  summary: 'Describes the size and the layout of an array.',
  arity: -2,
  run({ db, reply }, args) {
    const key = args.next();
    const isFull = args.accept('FULL');
    if (!args.isDone) throw SYNTAX;
    const array = db.read(key, ArrayValue);
    if (array === undefined) throw NO_SUCH_KEY;
    const { elements, cursor } = array;
    const { size, tables } = elements.directoryShape();
    reply.tree({
      count: elements.count,
      len: () => replyIndex(reply, elements.length),
      'next-insert-index': () => replyIndex(reply, cursor === END ? 0 : cursor),
      slices: elements.chunkCount,
      'directory-size': size,
      'super-dir-entries': tables,
      'slice-size': elements.chunkSpan,
      ...(isFull && chunkStatistics(elements)),
    });
  },
});

function chunkStatistics(elements: SparseArrayView): Record<string, Tree> {
  const dense = { chunks: 0, cells: 0, filled: 0 };
  const sparse = { ...dense };
  for (const { isSparse, capacity, count } of elements.chunks()) {
    const totals = isSparse ? sparse : dense;
    totals.chunks++;
    totals.cells += capacity;
    totals.filled += count;
  }
  const ratio = (part: number, whole: number) => (reply: Reply) => reply.double(whole === 0 ? 0 : part / whole);
  return {
    'dense-slices': dense.chunks,
    'sparse-slices': sparse.chunks,
    'avg-dense-size': ratio(dense.cells, dense.chunks),
    'avg-dense-fill': ratio(dense.filled, dense.cells),
    'avg-sparse-size': ratio(sparse.cells, sparse.chunks),
  };
}
