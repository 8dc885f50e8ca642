/** The words of FT.AGGREGATE's steps, and building the pipeline from them. */
import { Args } from '../../../engine/args.ts';
import { lowerCase } from '../../../util/bytes/text.ts';
import { readInteger, readList, readWord, readWords } from '../arguments.ts';
import { badArguments, badQuery, searchError } from '../errors.ts';
import type { Execution } from '../query/execution.ts';
import { compileExpression, type Evaluator } from './expression.ts';
import { makeReducer } from './reducers.ts';
import { Layout, type Row } from './rows.ts';
import { Grouper, paging, passing, Sorter, type Step } from './steps.ts';
import { isTruthy } from './values.ts';

export const DEFAULT_LIMIT = 10;
const MAX_SORT_KEYS = 8;
/** Steps call each other, and GROUPBY calls itself for each key. */
const MAX_STEPS = 1024;

/** SORTBY and LIMIT together. As in Redis, those between two GROUPBYs are one step, which stands where the first did. */
interface Arrangement {
  readonly kind: 'arrange';
  keys: { readonly name: string; isDescending: boolean }[] | undefined;
  offset: number;
  count: number | undefined;
}

interface Grouping {
  readonly kind: 'group';
  readonly keys: readonly string[];
  readonly reducers: { readonly name: string; readonly operands: Args; readonly alias: string }[];
}

type Clause =
  | (Arrangement | Grouping)
  | { readonly kind: 'load'; readonly columns: readonly (readonly [name: string, path: string])[] | 'all' }
  | { readonly kind: 'apply'; readonly expression: string; readonly alias: string }
  | { readonly kind: 'filter'; readonly expression: string };

/** `path [AS name] ...`, as LOAD and RETURN have it. */
export function readAliased(args: Args, option: string): [name: string, path: string][] {
  const list = readList(args, option);
  const columns: [string, string][] = [];
  while (!list.isDone) {
    const given = list.next().toString();
    const path = option === 'LOAD' ? given.replace(/^@/, '') : given;
    if (!list.accept('AS')) columns.push([path, path]);
    else if (list.isDone) throw badArguments(`${option} path AS name - must be accompanied with NAME`);
    else columns.push([list.next().toString(), path]);
  }
  return columns;
}

export class Pipeline {
  private readonly clauses: Clause[] = [];

  /** Reads one clause, if one is next. */
  read(args: Args): boolean {
    const keyword = args.oneOf(['LOAD', 'GROUPBY', 'APPLY', 'FILTER', 'SORTBY']);
    if (keyword === undefined) return false;
    if (this.clauses.length === MAX_STEPS) throw searchError('LIMIT_OVER', `A pipeline has at most ${MAX_STEPS} steps`);
    if (keyword === 'SORTBY') {
      this.readSort(args);
    } else if (keyword === 'GROUPBY') {
      this.clauses.push(readGrouping(args));
    } else if (keyword === 'LOAD') {
      this.clauses.push({ kind: 'load', columns: args.accept('*') ? 'all' : readAliased(args, 'LOAD') });
    } else {
      const expression = readWord(args, 'APPLY/FILTER');
      if (keyword === 'FILTER') this.clauses.push({ kind: 'filter', expression });
      else
        this.clauses.push({ kind: 'apply', expression, alias: args.accept('AS') ? readWord(args, 'AS') : expression });
    }
    return true;
  }

  limit(offset: number, count: number): void {
    Object.assign(this.arrangement(), { offset, count });
  }

  /** Checks each clause against the columns that it will get. `makeLast` makes the step that takes the finished rows. */
  build(execution: Execution, makeLast: (layout: Layout) => Step): Step {
    let { layout } = execution;
    const makers = this.clauses.map((clause) => {
      const input = layout;
      if (clause.kind !== 'group') return stepFor(clause, input);
      layout = new Layout(undefined, false);
      return grouperFor(clause, input, layout, execution);
    });
    return makers.reduceRight((next, make) => make(next), makeLast(layout));
  }

  private arrangement(): Arrangement {
    const last = this.clauses.findLast(({ kind }) => kind === 'arrange' || kind === 'group');
    if (last?.kind === 'arrange') return last;
    const fresh: Arrangement = { kind: 'arrange', keys: undefined, offset: 0, count: undefined };
    this.clauses.push(fresh);
    return fresh;
  }

  private readSort(args: Args): void {
    const arrangement = this.arrangement();
    if (arrangement.keys)
      throw badArguments('Multiple SORTBY steps are not allowed. Sort multiple fields in a single step');
    const keys: Arrangement['keys'] = [];
    for (const word of readWords(args, 'SORTBY')) {
      if (word.startsWith('@')) keys.push({ name: word.slice(1), isDescending: false });
      else if (keys.length > 0 && /^(asc|desc)$/i.test(word)) keys[keys.length - 1].isDescending = /^d/i.test(word);
      else throw badArguments(`MISSING ASC or DESC after sort field (${word})`);
    }
    if (keys.length > MAX_SORT_KEYS)
      throw searchError('LIMIT_OVER', `Cannot sort by more than ${MAX_SORT_KEYS} fields`);
    arrangement.keys = keys;
    if (args.accept('MAX')) arrangement.count = readInteger(args, 'MAX') || undefined;
  }
}

function readGrouping(args: Args): Grouping {
  const keys = readWords(args, 'GROUPBY').map((word) => {
    if (word.startsWith('@')) return word.slice(1);
    throw badArguments(`Bad arguments for GROUPBY: Unknown property \`${word}\`. Did you mean \`@${word}\`?`);
  });
  if (keys.length > MAX_STEPS) throw searchError('LIMIT_OVER', `Cannot group by more than ${MAX_STEPS} fields`);
  const reducers: Grouping['reducers'] = [];
  while (args.accept('REDUCE')) {
    const name = readWord(args, 'REDUCE');
    const operands = readList(args, name);
    const generated = lowerCase(
      `__generated_alias${name}${operands.argv.map((word) => String(word).replace(/^@+/, ''))}`,
    );
    reducers.push({ name, operands, alias: args.accept('AS') ? readWord(args, 'AS') : generated });
  }
  return { kind: 'group', keys, reducers };
}

function stepFor(clause: Exclude<Clause, Grouping>, layout: Layout): (next: Step) => Step {
  if (clause.kind === 'arrange') return arrangerFor(clause, layout);
  if (clause.kind === 'load') {
    if (layout.schema === undefined) throw badQuery('LOAD cannot be applied after projectors or reducers');
    if (clause.columns === 'all') layout.loadsAll = true;
    else for (const [name, path] of clause.columns) layout.load(name, path);
    return (next) => next;
  }
  const evaluate = compile(clause.expression, layout);
  if (clause.kind === 'filter') return (next) => passing(next, (row) => !isTruthy(evaluate(row)) || next.push(row));
  const slot = layout.compute(clause.alias);
  return (next) =>
    passing(next, (row) => {
      row.values[slot] = evaluate(row);
      return next.push(row);
    });
}

export function sortColumn(layout: Layout, name: string): ReturnType<Layout['load']> {
  const column = layout.findOrLoad(name);
  if (column === undefined) throw searchError('PROP_NOT_FOUND', `Property \`${name}\` not loaded nor in schema`);
  return column;
}

function arrangerFor({ keys, offset, count = DEFAULT_LIMIT }: Arrangement, layout: Layout): (next: Step) => Step {
  if (count === 0) return (next) => passing(next, () => true);
  if (keys === undefined) return (next) => paging(next, offset, count);
  const sortKeys = keys.map(({ name, isDescending }) => ({ read: sortColumn(layout, name).read, isDescending }));
  return (next) =>
    new Sorter(paging(next, offset, count), sortKeys, offset + count, keys.at(-1)?.isDescending ? -1 : 1);
}

function grouperFor(grouping: Grouping, input: Layout, output: Layout, execution: Execution): (next: Step) => Step {
  const keys = grouping.keys.map((name) => {
    const column = input.findOrLoad(name);
    if (column === undefined) throw searchError('PROP_NOT_FOUND', `No such property \`${name}\``);
    output.declare(name);
    return column.read;
  });
  const reducers = grouping.reducers.map(({ name, operands, alias }) => {
    const reducer = makeReducer(name, new Args(operands.argv, 0), input, execution.engine.random);
    output.declare(alias);
    return reducer;
  });
  const onCounted = (groups: number): void => {
    execution.total = groups;
  };
  return (next) => new Grouper(next, keys, reducers, execution.deadline, onCounted);
}

function compile(expression: string, layout: Layout): Evaluator<Row> {
  return compileExpression<Row>(expression, {
    reader(name) {
      const column = layout.findOrLoad(name);
      if (column === undefined) throw searchError('PROP_NOT_FOUND', `Property \`${name}\` not loaded nor in pipeline`);
      return column.read;
    },
    matchedTerms: ({ match }) => match?.terms().map(({ term }) => term) ?? [],
  });
}
