import { command } from '../../../engine/command.ts';
import { NO_SUCH_KEY, ReplyError, SYNTAX, wrongArity } from '../../../util/reply-error.ts';
import { ArrayValue } from '../array-value.ts';
import { distance, END, type Index, plus } from '../indexes.ts';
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
    const field = (name: string, value: Index): void => {
      reply.bulk(name);
      replyIndex(reply, value);
    };
    reply.map(isFull ? 12 : 7);
    field('count', elements.count);
    field('len', elements.length);
    field('next-insert-index', cursor === END ? 0 : cursor);
    field('slices', elements.chunkCount);
    field('directory-size', size);
    field('super-dir-entries', tables);
    field('slice-size', elements.chunkSpan);
    if (!isFull) return;
    const { dense, sparse } = totalsOf(elements);
    const ratio = (name: string, part: number, whole: number): void => {
      reply.bulk(name);
      reply.double(whole === 0 ? 0 : part / whole);
    };
    field('dense-slices', dense.chunks);
    field('sparse-slices', sparse.chunks);
    ratio('avg-dense-size', dense.cells, dense.chunks);
    ratio('avg-dense-fill', dense.filled, dense.cells);
    ratio('avg-sparse-size', sparse.cells, sparse.chunks);
  },
});

function totalsOf(
  elements: SparseArrayView,
): Record<'dense' | 'sparse', Record<'chunks' | 'cells' | 'filled', number>> {
  const dense = { chunks: 0, cells: 0, filled: 0 };
  const sparse = { chunks: 0, cells: 0, filled: 0 };
  for (const { isSparse, capacity, count } of elements.chunks()) {
    const totals = isSparse ? sparse : dense;
    totals.chunks++;
    totals.cells += capacity;
    totals.filled += count;
  }
  return { dense, sparse };
}
