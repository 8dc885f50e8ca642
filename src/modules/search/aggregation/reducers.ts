/** A *reducer* folds the rows of each group into one value. It keeps its state in arrays, by the number of the group. */
import type { Args } from '../../../engine/args.ts';
import { upperCase } from '../../../util/bytes/text.ts';
import type { Random } from '../../../util/random.ts';
import { readInteger, readNumber, unknownArgument } from '../arguments.ts';
import { badArguments, notSupported, searchError } from '../errors.ts';
import type { Layout, Reader, Row } from './rows.ts';
import { compare, isList, scalarOf, toNumber, type Value } from './values.ts';

export interface Reducer {
  /** Groups are numbered from 0, in the order in which they first come. */
  add(group: number, row: Row): void;
  result(group: number): Value;
}

interface Operands {
  readonly args: Args;
  readonly random: Random;
  /** Takes the name of a column from `args`. */
  column(): Reader;
}

const MAX_SAMPLE_SIZE = 1000;

/** The usual shape: a state for each group, which each value of one column changes. A list gives each of its items. */
function folding<State>(
  read: Reader,
  initial: () => State,
  step: (state: State, value: Value) => void,
  finish: (state: State) => Value,
): Reducer {
  const states: State[] = [];
  return {
    add(group, row) {
      if (group === states.length) states.push(initial());
      const value = read(row);
      if (isList(value)) for (const item of value) step(states[group], item);
      else if (value !== undefined) step(states[group], value);
    },
    result: (group) => finish(states[group]),
  };
}

/** Running totals of the values that are numbers. The variance is by Welford's method, which loses no digits. */
class Moments {
  count = 0;
  sum = 0;
  min = Infinity;
  max = -Infinity;
  mean = 0;
  squares = 0;

  static add(this: void, moments: Moments, value: Value): void {
    const number = toNumber(value);
    if (number === undefined) return;
    const deviation = number - moments.mean;
    moments.count++;
    moments.sum += number;
    moments.min = Math.min(moments.min, number);
    moments.max = Math.max(moments.max, number);
    moments.mean += deviation / moments.count;
    moments.squares += deviation * (number - moments.mean);
  }
}

const statistic =
  (finish: (moments: Moments) => number) =>
  ({ column }: Operands): Reducer =>
    folding(column(), () => new Moments(), Moments.add, finish);

const distinct =
  (finish: (values: Set<Value>) => Value) =>
  ({ column }: Operands): Reducer =>
    folding(
      column(),
      () => new Set<Value>(),
      (values, value) => void values.add(value),
      finish,
    );

const countDistinct = distinct((values) => values.size - Number(values.has(null)));

const REDUCERS: Readonly<Record<string, (operands: Operands) => Reducer>> = {
  COUNT({ args }) {
    if (!args.isDone) throw searchError('ATTR_BAD', 'Count accepts 0 values only');
    const counts: number[] = [];
    return {
      add(group) {
        if (group === counts.length) counts.push(0);
        counts[group]++;
      },
      result: (group) => counts[group],
    };
  },
  SUM: statistic(({ count, sum }) => (count > 0 ? sum : Number.NaN)),
  AVG: statistic(({ count, sum }) => sum / count),
  MIN: statistic(({ min }) => min),
  MAX: statistic(({ max }) => max),
  STDDEV: statistic(({ count, squares }) => (count > 1 ? Math.sqrt(squares / (count - 1)) : 0)),
  COUNT_DISTINCT: countDistinct,
  COUNT_DISTINCTISH: countDistinct,
  TOLIST: distinct((values) => [...values]),

  /** Exact, by the nearest rank, so any resolution that is asked for is met. */
  QUANTILE({ column, args }) {
    const [read, share] = [column(), readNumber(args, 'QUANTILE')];
    if (share < 0 || share > 1) throw badArguments('Percentage must be between 0.0 and 1.0');
    if (!args.isDone) readInteger(args, '<resolution>', 1, MAX_SAMPLE_SIZE);
    return folding<number[]>(
      read,
      () => [],
      (numbers, value) => {
        const number = toNumber(value);
        if (number !== undefined) numbers.push(number);
      },
      (numbers) => Float64Array.from(numbers).sort()[Math.max(Math.ceil(share * numbers.length) - 1, 0)] ?? Number.NaN,
    );
  },

  /** *Reservoir sampling*: the nth value takes a place with a chance of size in n, so all are equally likely to stay. */
  RANDOM_SAMPLE({ column, args, random }) {
    const [read, size] = [column(), readInteger(args, '<sample size>')];
    if (size > MAX_SAMPLE_SIZE) throw badArguments('Sample size too large');
    return folding(
      read,
      () => ({ seen: 0, sample: [] as Value[] }),
      (state, value) => {
        const place = state.seen++ < size ? state.sample.length : random.below(state.seen);
        if (place < size) state.sample[place] = value;
      },
      ({ sample }) => sample,
    );
  },

  FIRST_VALUE({ column, args }) {
    const read = column();
    const readRank = args.accept('BY') ? column() : undefined;
    const sign = readRank && args.oneOf(['ASC', 'DESC']) === 'DESC' ? -1 : 1;
    const firsts: { value: Value; rank: Value }[] = [];
    return {
      add(group, row) {
        const [first, rank] = [firsts[group], readRank?.(row) ?? null];
        const isEarlier = !first || (rank !== null && (first.rank === null || sign * compare(rank, first.rank) < 0));
        if (isEarlier) firsts[group] = { value: read(row) ?? null, rank };
      },
      result: (group) => firsts[group].value,
    };
  },
};

export function makeReducer(name: string, args: Args, layout: Layout, random: Random): Reducer {
  const known = upperCase(name);
  if (known === 'HLL' || known === 'HLL_SUM') throw notSupported(`REDUCE ${known}`);
  if (!Object.hasOwn(REDUCERS, known)) throw searchError('REDUCER_NOT_FOUND', `No such reducer: ${name}`);
  const column = (): Reader => {
    if (args.isDone) throw badArguments(`Missing arguments for ${name}`);
    const property = args.next().toString().replace(/^@/, '');
    const found = layout.findOrLoad(property, true);
    if (!found) throw searchError('PROP_NOT_FOUND', `Property is not present in document or pipeline: \`${property}\``);
    return (row) => scalarOf(found.read(row));
  };
  const reducer = REDUCERS[known]({ args, random, column });
  if (!args.isDone) throw unknownArgument(args, name);
  return reducer;
}
