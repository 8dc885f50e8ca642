/** The options of the commands that find series by their labels. */
import type { Slice } from '../../../util/bytes/slice.ts';
import { lowerCase } from '../../../util/bytes/text.ts';
import { type Condition, type Label, MAX_LABEL_BYTES, namesValues, parseCondition } from '../labels.ts';
import type { Query } from '../query.ts';
import { AGGREGATORS, type Aggregator } from '../summary.ts';
import { ABSENT, arityError, choiceOf, fail, find, has, required, type Words } from './words.ts';

const MAX_SELECTED_LABELS = 50;
/** The keywords that end the list of SELECTED_LABELS. */
const TERMINATORS = 'WITHLABELS AGGREGATION LIMIT GROUPBY REDUCE FILTER FILTER_BY_VALUE FILTER_BY_TS COUNT'.split(' ');
const REDUCERS = AGGREGATORS.filter((aggregator) => !['first', 'last', 'twa'].includes(aggregator));

/** Picks the labels to send. `all` is what WITHLABELS sends, where that is not every label. */
export type LabelChoice = (
  labels: readonly Label[],
  all?: readonly Label[],
) => readonly (readonly [string, string | undefined])[];

export interface Grouping {
  readonly label: string;
  readonly reducer: Aggregator;
}

export function parseFilter(words: Words): Condition[] {
  const filter = words.map((word) => parseCondition(textOf(word)) ?? fail('failed parsing labels'));
  return filter.some(namesValues) ? filter : fail('please provide at least one matcher');
}

export function parseLabelChoice(argv: Words): LabelChoice {
  const wantsAll = has(argv, 'WITHLABELS');
  const at = find(argv, 'SELECTED_LABELS');
  if (at === ABSENT) return (labels, all = labels) => (wantsAll ? all : []);
  if (wantsAll) fail('cannot accept WITHLABELS and SELECT_LABELS together');
  const names: string[] = [];
  for (let i = at + 1; i < argv.length && choiceOf(argv[i], TERMINATORS) === undefined; i++) {
    if (names.push(textOf(argv[i])) > MAX_SELECTED_LABELS) fail('reached max size for SELECT_LABELS');
  }
  if (names.length === 0) fail('SELECT_LABELS should have at least 1 parameter');
  return (labels) => names.map((name) => labels.find(([own]) => isSameName(own, name)) ?? [name, undefined]);
}

/** GROUPBY is at `at`. */
export function parseGrouping(argv: Words, at: number, { aggregation }: Query): Grouping {
  const reduceAt = find(argv, 'REDUCE');
  if (reduceAt === ABSENT || argv.length !== at + 4) throw arityError(argv);
  const reducer = choiceOf(required(argv, reduceAt + 1), REDUCERS) ?? fail('Invalid reducer type');
  if (aggregation !== undefined && aggregation.aggregators.length > 1) {
    fail('GROUPBY is not allowed when multiple aggregators are specified');
  }
  return { label: textOf(argv[at + 1]), reducer };
}

/** SELECTED_LABELS ignores case, though filters do not. */
function isSameName(a: string, b: string): boolean {
  return a === b || (a.length === b.length && lowerCase(a) === lowerCase(b));
}

function textOf(word: Slice): string {
  return word.length > MAX_LABEL_BYTES ? fail('a label or a condition is longer than 16 MB') : word.toString();
}
