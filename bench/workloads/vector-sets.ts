import { embeddings } from '../../test/modules/vector-sets/support.ts';
import { BATCH, large, small, times } from '../workload.ts';

/** Redis measures distances with vector instructions. */
const MEASURING = { vectorTarget: 0.25 };

export const workloads = [
  [small, 50, 8],
  [large, 2000, 128],
].flatMap(([size, count, dimension]) => {
  const next = embeddings(dimension);
  const vectors = times(count + BATCH, () => Buffer.from(next().buffer));
  const add = (i, name) => ['VADD', 'set', 'FP32', vectors[i], name, 'SETATTR', `{"year":${1950 + (i % 70)}}`];
  const given = () => times(count, (i) => add(i, `item:${i}`));
  const addNew = (i) => add(count + i, `new:${i}`);
  // Redis would otherwise start a thread for each search, and its CPU time would go uncounted.
  const search = (i) => ['VSIM', 'set', 'FP32', vectors[count + i], 'NOTHREAD'];
  return [
    size(addNew, { ...MEASURING, given, before: ['VREM set new:#'] }),
    size('VREM set new:#', { ...MEASURING, given, before: (i) => [addNew(i)] }),
    size(search, { ...MEASURING, given }),
    size((i) => [...search(i), 'FILTER', '.year > 2000'], { ...MEASURING, given, note: 'with a filter' }),
    ...['VCARD', 'VDIM', 'VINFO'].map((name) => size(`${name} set`, { given })),
    ...['VEMB', 'VGETATTR', 'VISMEMBER', 'VLINKS'].map((name) =>
      size((i) => [name, 'set', `item:${i % count}`], { given }),
    ),
    size((i) => ['VSETATTR', 'set', `item:${i % count}`, '{"year":1999}'], { given }),
    size(`VRANDMEMBER set ${count / 10}`, { given }),
    size(`VRANGE set [item:1 + ${count / 10}`, { given }),
  ];
});
