import { BATCH, large, noise, type Options, small, times, type Words } from '../workload.ts';

const START = 1_700_000_000_000;
const STEP = 1000;
const LONG = 20_000;

/** A temperature, to one decimal, once a second. */
const reading = (i: number) => (20 + 5 * Math.sin(i / 500) + noise(i)).toFixed(1);
const timeOf = (i: number) => START + i * STEP;

function series(key: string, count: number, options = ''): Words[] {
  const samples = times(count, (i) => [key, timeOf(i), reading(i)]).flat();
  return [`TS.CREATE ${key} DUPLICATE_POLICY LAST ${options}`.trim(), ['TS.MADD', ...samples]];
}

const one = (count: number) => () => series('s', count);
const fleet = (size: number, count: number) => () =>
  times(size, (i) => series(`s${i}`, count, `LABELS kind heat room r${i % 10}`)).flat();
const labels = (count: number) => times(count, (i) => `name${i} value${i}`).join(' ');

/** Cuts the series back, so that each batch appends. */
const appending = (count: number, budget: number): Options => ({
  given: one(count),
  before: (i) => (i === 0 ? [`TS.DEL s ${timeOf(count)} +`] : []),
  budget,
});

const freshPair = ['DEL a# b#', 'TS.CREATE a#', 'TS.CREATE b#'];
const PAIR_RULE = 'TS.CREATERULE a# b# AGGREGATION avg 60000';

export const workloads = [
  small('TS.CREATE s#', { before: ['DEL s#'], budget: 8 }),
  large(`TS.CREATE s# LABELS ${labels(20)}`, { note: 'with 20 labels', before: ['DEL s#'], budget: 60 }),
  small('TS.ALTER s RETENTION 0', { given: one(10), budget: 4 }),
  large(`TS.ALTER s LABELS ${labels(20)}`, { note: 'with 20 labels', given: one(LONG), budget: 60 }),
  small(PAIR_RULE, { before: freshPair, budget: 8 }),
  large(PAIR_RULE, { given: one(LONG), before: ['DEL a# b#', 'COPY s a#', 'TS.CREATE b#'], budget: 8 }),
  small('TS.DELETERULE a# b#', { before: [...freshPair, PAIR_RULE], budget: 8 }),
  large('TS.DELETERULE a# b#', {
    given: one(LONG),
    before: ['DEL a# b#', 'COPY s a#', 'TS.CREATE b#', PAIR_RULE],
    budget: 8,
  }),
  ...[small, large].flatMap((sized) => {
    const count = sized === small ? 10 : LONG;
    return [
      sized((i) => ['TS.ADD', 's', timeOf(count + i), reading(i)], appending(count, 2)),
      sized((i) => ['TS.INCRBY', 's', 1, 'TIMESTAMP', timeOf(count + i)], appending(count, 2)),
      sized((i) => ['TS.DECRBY', 's', 1, 'TIMESTAMP', timeOf(count + (i >> 4))], appending(count, 2)),
      sized('TS.GET s', { given: one(count), budget: 2 }),
      sized('TS.INFO s', { given: one(count), budget: sized === small ? 15 : 30 }),
    ];
  }),
  large((i) => ['TS.ADD', 's', timeOf(Math.floor(noise(i) * LONG)), reading(i)], {
    note: 'late',
    given: one(LONG),
    budget: 100,
  }),
  small((i) => ['TS.MADD', ...times(2, (j) => ['s', timeOf(10 + 2 * i + j), reading(j)]).flat()], appending(10, 4)),
  large(
    (i) => ['TS.MADD', ...times(100, (j) => ['s', timeOf(10 + 100 * i + j), reading(j)]).flat()],
    appending(10, 100),
  ),
  small('TS.DEL s# - +', { before: (i) => [`DEL s${i}`, ...series(`s${i}`, 10)], budget: 8 }),
  large(`TS.DEL s# ${timeOf(BATCH)} ${timeOf(LONG - BATCH)}`, {
    given: one(LONG),
    before: ['COPY s s# REPLACE'],
    budget: 200,
  }),
  ...['TS.RANGE', 'TS.REVRANGE'].flatMap((name) => [
    small(`${name} s - +`, { given: one(10), budget: 10 }),
    large(`${name} s - +`, { note: 'of 1,000 samples', given: one(1000), budget: 400 }),
    large(`${name} s - + AGGREGATION avg 3600000`, { note: 'averaging 20,000 samples', given: one(LONG), budget: 200 }),
  ]),
  ...['TS.MRANGE', 'TS.MREVRANGE'].flatMap((name) => [
    small(`${name} - + FILTER room=r1`, { given: fleet(20, 10), budget: 30 }),
    large(`${name} - + AGGREGATION avg 60000 FILTER kind=heat GROUPBY room REDUCE max`, {
      note: 'of 100 series',
      given: fleet(100, 200),
      budget: 1500,
    }),
  ]),
  small('TS.MGET FILTER room=r1', { given: fleet(20, 10), budget: 10 }),
  large('TS.MGET WITHLABELS FILTER kind=heat', { note: 'of 1,000 series', given: fleet(1000, 2), budget: 2500 }),
  small('TS.QUERYINDEX room=r1', { given: fleet(20, 10), budget: 8 }),
  large('TS.QUERYINDEX kind=heat room!=r1', { note: 'of 1,000 series', given: fleet(1000, 2), budget: 1000 }),
];
