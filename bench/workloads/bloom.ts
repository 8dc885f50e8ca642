import { large, small, times } from '../workload.ts';

const ITEMS = times(20, (n) => `item:#:${n}`).join(' ');

export const workloads = [
  [small, 1000],
  [large, 1_000_000],
].flatMap(([size, capacity]) => {
  const given = () => [`BF.RESERVE filter 0.01 ${capacity}`];
  const copying = { before: ['DEL copy:#'], budget: capacity / 1000 + 3 };
  return [
    ...['ADD', 'EXISTS'].map((name) => size(`BF.${name} filter item:#`, { given, budget: 1.5 })),
    ...['MADD filter', 'MEXISTS filter', 'INSERT filter ITEMS'].map((start) =>
      size(`BF.${start} ${ITEMS}`, { given, budget: 20 }),
    ),
    ...['CARD', 'INFO'].map((name) => size(`BF.${name} filter`, { given, budget: 3 })),
    size(`BF.RESERVE copy:# 0.01 ${capacity}`, copying),
    size('BF.SCANDUMP filter 1', { given, budget: copying.budget }),
    size((i, [cursor, header]) => ['BF.LOADCHUNK', `copy:${i}`, cursor, header], {
      ...copying,
      given,
      before: ['DEL copy:#', 'BF.SCANDUMP filter 0'],
    }),
  ];
});
