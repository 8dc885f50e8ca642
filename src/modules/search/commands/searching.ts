import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import type { Reply, Tree } from '../../../protocol/reply.ts';
import type { Cells } from '../aggregation/cursors.ts';
import { sortColumn } from '../aggregation/pipeline.ts';
import type { Column, Row } from '../aggregation/rows.ts';
import { paging, Sorter, type Step } from '../aggregation/steps.ts';
import { formatNumber, scalarOf, type Value } from '../aggregation/values.ts';
import { notSupported, searchError } from '../errors.ts';
import { Execution } from '../query/execution.ts';
import { explain } from '../query/explain.ts';
import { Request } from '../query/request.ts';
import { Highlighter } from '../scoring/highlighter.ts';
import type { Explanation } from '../scoring/scorers.ts';
import { label, Projection, writeCells, writeResults } from './results.ts';
import { SearchOptions } from './search-options.ts';
import { ft, openShards, status } from './shared.ts';

const READS = { flags: ['readonly'], since: '1.0.0', words: [3] } as const;
/** From this dialect on, the reply counts only the results that it has, unless WITHCOUNT asks for all. */
const UNCOUNTED_DIALECT = 4;
const COUNTER: Step = { push: () => true, end: () => undefined };
const BY_SCORE = { read: (row: Row) => row.score, isDescending: true };

/** What takes knowing how a result matched. */
interface Details {
  readonly explanation: Explanation | undefined;
  readonly cells: Cells;
}

class Search {
  readonly execution: Execution;
  private readonly request: Request;
  private readonly options: SearchOptions;
  private readonly sortColumn: Column | undefined;

  constructor(call: Call, args: Args) {
    const shards = openShards(call, args);
    this.request = new Request(call.engine, shards[0].schema, args.next().toString());
    this.options = new SearchOptions(call.engine, this.request, args);
    this.execution = new Execution(call, shards, this.request);
    this.sortColumn = this.options.sort && sortColumn(this.execution.layout, this.options.sort.name);
  }

  answer(reply: Reply): void {
    const { execution, request, sortColumn } = this;
    const { is } = this.options;
    const projection = this.project();
    const rows = this.findPage();
    const details = is.EXPLAINSCORE || this.options.decorations ? this.detail(rows, projection) : undefined;
    const total = (request.wantsCount ?? request.dialect < UNCOUNTED_DIALECT) ? execution.total : rows.length;
    const parts = 1 + Number(is.WITHSCORES) + Number(is.WITHPAYLOADS) + Number(is.WITHSORTKEYS) + Number(!is.NOCONTENT);
    writeResults(reply, { total, isExpanded: request.isExpanded, warning: execution.warning }, rows, parts, (row) => {
      label(reply, 'id');
      reply.bulk(row.document.key);
      if (is.WITHSCORES) writeScore(reply, row.score, details?.get(row)?.explanation);
      if (is.WITHPAYLOADS) writePart(reply, 'payload', row.document.payload);
      if (is.WITHSORTKEYS) writePart(reply, 'sortkey', sortKeyOf(scalarOf(sortColumn?.read(row))));
      if (is.NOCONTENT) return;
      const cells = details?.get(row)?.cells;
      if (cells === undefined) projection.write(reply, row);
      else writeCells(reply, cells, request.isExpanded);
    });
  }

  private detail(rows: readonly Row[], projection: Projection): Map<Row, Details> {
    const details = new Map<Row, Details>();
    this.execution.revisit(rows, (row, match, scorer) => {
      const explanation = this.options.is.EXPLAINSCORE ? scorer.explain(row.document, match) : undefined;
      const highlighter = new Highlighter(this.request.schema, row.document, match.terms());
      details.set(row, { explanation, cells: this.decorate(projection.cellsOf(row), highlighter) });
    });
    return details;
  }

  private findPage(): Row[] {
    const { offset, count, sort, is } = this.options;
    const rows: Row[] = [];
    const page = paging({ push: (row) => rows.push(row) > 0, end: COUNTER.end }, offset, count);
    const key = sort && this.sortColumn ? { read: this.sortColumn.read, isDescending: sort.isDescending } : BY_SCORE;
    const pipeline = count === 0 ? COUNTER : new Sorter(page, [key], offset + count, sort?.isDescending ? -1 : 1);
    this.execution.run(pipeline, count > 0 && (is.WITHSCORES || sort === undefined));
    return rows;
  }

  private project(): Projection {
    const { layout } = this.execution;
    const { returned, decorations } = this.options;
    const { schema, isExpanded } = this.request;
    for (const name of decorations?.keys() ?? []) {
      if (name !== undefined && !schema.field(name))
        throw searchError('PROP_NOT_FOUND', `No such property \`${name}\``);
    }
    if (returned === undefined) return new Projection(layout.columns.values(), layout, isExpanded);
    const wanted = new Set(returned.map(([name, path]) => layout.load(name, path)));
    return new Projection(
      [...layout.columns.values()].filter((column) => wanted.has(column)),
      undefined,
      isExpanded,
    );
  }

  private decorate(cells: Value[], highlighter: Highlighter): Cells {
    const { decorations, returned = [] } = this.options;
    const { schema } = this.request;
    for (let i = 0; i < cells.length; i += 2) {
      const [name, text] = [cells[i] as string, cells[i + 1]];
      const decoration = { ...decorations?.get(undefined), ...decorations?.get(name) };
      if (typeof text !== 'string' || Object.keys(decoration).length === 0) continue;
      const path = returned.find(([alias]) => alias === name)?.[1] ?? name;
      const field = schema.field(path) ?? schema.textFields.find((each) => each.path.text === path);
      cells[i + 1] = highlighter.decorate(text, field, decoration);
    }
    return cells;
  }
}

function writePart(reply: Reply, name: string, value: string | undefined): void {
  label(reply, name);
  reply.bulk(value);
}

function writeScore(reply: Reply, score: number, explanation: Explanation | undefined): void {
  const treeOf = (each: Explanation): Tree =>
    typeof each === 'string' ? status(each) : [status(each[0]), each[1].map(treeOf)];
  label(reply, 'score');
  if (explanation === undefined) reply.double(score);
  else reply.tree([() => reply.double(score), treeOf(explanation)]);
}

/** Its first character tells a number from a string. */
function sortKeyOf(value: Value | undefined): string | undefined {
  if (typeof value === 'number') return `#${formatNumber(value, 'g', 17)}`;
  return typeof value === 'string' ? `$${value}` : undefined;
}

export const search = ft({
  ...READS,
  syntax:
    'FT.SEARCH index query [NOCONTENT] [WITHSCORES] [RETURN count field ...] [HIGHLIGHT ...] [SUMMARIZE ...] [SORTBY field [ASC|DESC]] [LIMIT offset count] [PARAMS count name value ...] [DIALECT dialect] [option ...]',
  summary: 'Finds the documents that match a query.',
  categories: ['read'],
  run: (call, args) => new Search(call, args).answer(call.reply),
});

export const explainQuery = ft({
  ...READS,
  syntax: 'FT.EXPLAIN index query [DIALECT dialect] [option ...]',
  summary: 'Shows how a query is understood.',
  run: (call, args) => call.reply.bulk(explain(new Search(call, args).execution.root)),
});

export const explainInLines = ft({
  ...READS,
  syntax: 'FT.EXPLAINCLI index query [DIALECT dialect] [option ...]',
  summary: 'Shows how a query is understood, as a list of lines.',
  run: (call, args) => call.reply.tree(explain(new Search(call, args).execution.root).split('\n').map(status)),
});

const refused = (syntax: string, since: string): ReturnType<typeof ft> =>
  ft({
    ...READS,
    syntax,
    since,
    words: [1],
    summary: 'Refused: resplica does not have it.',
    categories: ['read'],
    run({ command }) {
      throw notSupported(command.shownName);
    },
  });

export const profile = refused('FT.PROFILE index SEARCH|AGGREGATE [LIMITED] QUERY query', '2.2.0');
export const hybrid = refused('FT.HYBRID index SEARCH query VSIM field vector [option ...]', '8.4.0');
