import { large, noise, small, times } from '../workload.ts';

const ITEMS = times(20, (n) => `item:#:${n}`).join(' ');

const SIZES = [
  [small, 1000],
  [large, 1_000_000],
] as const;

/** Making or copying a structure costs its bytes. */
const remaking = (bytes: number) => ({ before: ['DEL copy:#'], budget: bytes / 1000 + 6 });

const bloomFilters = SIZES.flatMap(([size, capacity]) => {
  const given = () => [`BF.RESERVE filter 0.01 ${capacity}`];
  const copying = remaking(capacity);
  return [
    ...['ADD', 'EXISTS'].map((name) => size(`BF.${name} filter item:#`, { given, budget: 1.5 })),
    ...['MADD filter', 'MEXISTS filter', 'INSERT filter ITEMS'].map((start) =>
      size(`BF.${start} ${ITEMS}`, { given, budget: 20 }),
    ),
    ...['CARD', 'INFO'].map((name) => size(`BF.${name} filter`, { given, budget: 3 })),
    size('BF.DEBUG filter', { given, budget: 6 }),
    size(`BF.RESERVE copy:# 0.01 ${capacity}`, copying),
    size('BF.SCANDUMP filter 1', { given, budget: copying.budget }),
    size((i, [cursor, header]) => ['BF.LOADCHUNK', `copy:${i}`, cursor, header], {
      ...copying,
      given,
      before: ['DEL copy:#', 'BF.SCANDUMP filter 0'],
    }),
  ];
});

const cuckooFilters = SIZES.flatMap(([size, capacity]) => {
  const given = () => [`CF.RESERVE filter ${Math.max(capacity, 32_000)}`, 'CF.ADD filter first'];
  const copying = remaking(capacity);
  const dumped = () => [`CF.RESERVE filter ${capacity}`, 'CF.ADD filter first'];
  // Every copy of an item takes a slot, so those of the last batch are deleted first.
  const removing = (items: string) => ({ given, before: items.split(' ').map((item) => `CF.DEL filter ${item}`) });
  return [
    ...['ADD', 'ADDNX'].map((name) => size(`CF.${name} filter item:#`, { ...removing('item:#'), budget: 2 })),
    ...['INSERT', 'INSERTNX'].map((name) =>
      size(`CF.${name} filter ITEMS ${ITEMS}`, { ...removing(ITEMS), budget: 20 }),
    ),
    ...['EXISTS', 'COUNT'].map((name) => size(`CF.${name} filter item:#`, { given, budget: 1.5 })),
    size(`CF.MEXISTS filter ${ITEMS}`, { given, budget: 20 }),
    size('CF.DEL filter item:#', { given, before: ['CF.ADD filter item:#'], budget: 2 }),
    ...['INFO', 'DEBUG', 'COMPACT'].map((name) => size(`CF.${name} filter`, { given, budget: 4 })),
    size(`CF.RESERVE copy:# ${capacity}`, copying),
    size('CF.SCANDUMP filter 1', { given: dumped, budget: copying.budget }),
    size((i, [cursor, header]) => ['CF.LOADCHUNK', `copy:${i}`, cursor, header], {
      ...copying,
      given: dumped,
      before: ['DEL copy:#', 'CF.SCANDUMP filter 0'],
    }),
  ];
});

const countMinSketches = SIZES.flatMap(([size, cells]) => {
  const width = cells / 20;
  const given = () => ['sketch', 'a', 'b'].map((key) => `CMS.INITBYDIM ${key} ${width} 5`);
  return [
    size(`CMS.INITBYDIM copy:# ${width} 5`, remaking(cells)),
    size(`CMS.INITBYPROB copy:# ${2 / width} 0.04`, remaking(cells)),
    size('CMS.INCRBY sketch item:# 1', { given, budget: 2 }),
    size('CMS.QUERY sketch item:#', { given, budget: 2 }),
    size('CMS.MERGE sketch 2 a b WEIGHTS 1 2', { given, budget: cells / 100 + 5 }),
    size('CMS.INFO sketch', { given, budget: 3 }),
  ];
});

const topKs = (
  [
    [small, 10, 50],
    [large, 1000, 10_000],
  ] as const
).flatMap(([size, k, width]) => {
  const shape = `${k} ${width} 5 0.9`;
  const stream = times(10 * k, (n) => `item:${Math.floor(noise(n) ** 3 * 4 * k)}`);
  const given = () => [`TOPK.RESERVE top ${shape}`, ['TOPK.ADD', 'top', ...stream]];
  return [
    size(`TOPK.RESERVE copy:# ${shape}`, remaking(width * 40)),
    size('TOPK.ADD top item:#', { given, budget: 3 }),
    size('TOPK.INCRBY top item:# 100', { given, budget: 4 }),
    ...['QUERY', 'COUNT'].map((name) => size(`TOPK.${name} top item:#`, { given, budget: 2 })),
    size('TOPK.LIST top WITHCOUNT', { given, budget: k / 2 + 3 }),
    size('TOPK.INFO top', { given, budget: 3 }),
  ];
});

const tDigests = (
  [
    [small, 100, 1000],
    [large, 1000, 50_000],
  ] as const
).flatMap(([size, compression, count]) => {
  const create = (key: string) => `TDIGEST.CREATE ${key} COMPRESSION ${compression}`;
  const observations = times(count, (n) => (noise(n) * 512).toFixed(3));
  const given = () => [create('digest'), ['TDIGEST.ADD', 'digest', ...observations]];
  return [
    size(create('copy:#'), remaking(0)),
    size((i) => ['TDIGEST.ADD', 'digest', observations[i]], { given, budget: 2 }),
    size('TDIGEST.ADD digest #.5', {
      given,
      note: 'and a quantile',
      followedBy: ['TDIGEST.QUANTILE digest 0.99'],
      budget: compression / 8 + 5,
    }),
    size('TDIGEST.RESET digest', { given, budget: 2 }),
    size('TDIGEST.MERGE copy 2 digest digest OVERRIDE', { given, budget: compression / 2 }),
    ...['MIN', 'MAX'].map((name) => size(`TDIGEST.${name} digest`, { given, budget: 3 })),
    ...['CDF', 'RANK', 'REVRANK', 'BYRANK', 'BYREVRANK'].map((name) =>
      size(`TDIGEST.${name} digest #`, { given, budget: 4 }),
    ),
    size('TDIGEST.QUANTILE digest 0.#', { given, budget: 4 }),
    size('TDIGEST.TRIMMED_MEAN digest 0.1 0.9', { given, budget: compression / 100 + 4 }),
    size('TDIGEST.INFO digest', { given, budget: 4 }),
  ];
});

export const workloads = [...bloomFilters, ...cuckooFilters, ...countMinSketches, ...topKs, ...tDigests];
