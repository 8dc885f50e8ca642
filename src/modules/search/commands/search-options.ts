/** The options that only FT.SEARCH has: which page of the results, and what of each. */
import type { Args } from '../../../engine/args.ts';
import type { Engine } from '../../../engine/engine.ts';
import { DEFAULT_LIMIT, readAliased } from '../aggregation/pipeline.ts';
import { numberIn, readInteger, readNumber, readWord, readWords, unknownArgument } from '../arguments.ts';
import { badArguments, badQuery } from '../errors.ts';
import { setting } from '../options.lazy.ts';
import { radiusNode } from '../query/clauses.ts';
import { type Request, readLimit } from '../query/request.ts';
import type { Bound, QueryNode } from '../query/syntax.ts';
import type { Field, FieldType } from '../schema/schema.ts';
import type { Decoration } from '../scoring/highlighter.ts';

/** Errors count positions from the query. */
export const QUERY_POSITION = 2;

const FLAGS = ['NOCONTENT', 'WITHSCORES', 'WITHPAYLOADS', 'WITHSORTKEYS', 'EXPLAINSCORE'] as const;
const KEYWORDS = ['LIMIT', 'SORTBY', 'RETURN', 'HIGHLIGHT', 'SUMMARIZE', 'FILTER', 'GEOFILTER'] as const;

export class SearchOptions {
  readonly is = { NOCONTENT: false, WITHSCORES: false, WITHPAYLOADS: false, WITHSORTKEYS: false, EXPLAINSCORE: false };
  offset = 0;
  count = DEFAULT_LIMIT;
  sort: { readonly name: string; readonly isDescending: boolean } | undefined = undefined;
  /** Undefined for the whole document. */
  returned: (readonly [name: string, path: string])[] | undefined = undefined;
  /** By column. The key undefined is for all. */
  decorations: Map<string | undefined, Decoration> | undefined = undefined;

  /** Reads all the words after the query. */
  constructor(
    engine: Engine,
    private readonly request: Request,
    args: Args,
  ) {
    const most = setting(engine, 'search-max-search-results');
    const filters: (() => QueryNode)[] = [];
    while (!args.isDone) {
      const flag = args.oneOf(FLAGS);
      const keyword = flag ?? args.oneOf(KEYWORDS);
      if (flag !== undefined) this.is[flag] = true;
      else if (keyword === 'LIMIT') [this.offset, this.count] = readLimit(args, most, most);
      else if (keyword === 'SORTBY') this.readSort(args);
      else if (keyword === 'RETURN') this.returned = readAliased(args, keyword);
      else if (keyword === 'HIGHLIGHT') this.readDecoration(args, readTags);
      else if (keyword === 'SUMMARIZE') this.readDecoration(args, readSummary);
      else if (keyword === 'FILTER') filters.push(this.readRange(args));
      else if (keyword === 'GEOFILTER') filters.push(this.readRadius(args));
      else if (!request.read(args)) throw unknownArgument(args, '<main>', QUERY_POSITION);
    }
    for (const filter of filters) request.conditions.push(filter());
    this.count = Math.min(this.count, most - this.offset);
    if (this.returned?.length === 0) this.is.NOCONTENT = true;
    if (this.is.EXPLAINSCORE && !this.is.WITHSCORES)
      throw badArguments('EXPLAINSCORE must be accompanied with WITHSCORES');
  }

  private readSort(args: Args): void {
    if (this.sort !== undefined) throw badArguments('Multiple SORTBY steps are not allowed');
    if (args.isDone) throw badArguments('Bad SORTBY arguments');
    this.sort = { name: args.next().toString(), isDescending: args.oneOf(['ASC', 'DESC']) === 'DESC' };
  }

  private readDecoration(args: Args, readSettings: (args: Args) => Decoration): void {
    const { keyType, is } = this.request.schema;
    if (keyType === 'JSON') throw badQuery('HIGHLIGHT/SUMMARIZE is not supported with JSON indexes');
    if (is.NOHL) throw badQuery('Cannot use HIGHLIGHT/SUMMARIZE because NOOFSETS was specified at index level');
    const names = args.accept('FIELDS') ? readWords(args, 'FIELDS') : [];
    const settings = readSettings(args);
    this.decorations ??= new Map();
    for (const name of names.length > 0 ? names : [undefined]) {
      this.decorations.set(name, { ...this.decorations.get(name), ...settings });
    }
  }

  /** The node is made later, since the dialect decides what an unknown field means, and may come after. */
  private readRange(args: Args): () => QueryNode {
    if (args.remaining < 3) throw badArguments('FILTER requires 3 arguments');
    const [name, min, max] = [args.next().toString(), readBound(args, 'lower'), readBound(args, 'upper')];
    return () => this.condition(name, 'NUMERIC', (field) => ({ kind: 'range', field, min, max }));
  }

  private readRadius(args: Args): () => QueryNode {
    if (args.remaining < 5) throw badArguments('GEOFILTER requires 5 arguments');
    const name = args.next().toString();
    const centre = { longitude: readNumber(args, '<lon>'), latitude: readNumber(args, '<lat>') };
    const [radius, unit] = [readNumber(args, '<radius>'), args.next().toString()];
    return () => this.condition(name, 'GEO', (field) => radiusNode(field, centre, radius, unit));
  }

  private condition(name: string, type: FieldType, make: (field: Field) => QueryNode): QueryNode {
    const field = this.request.schema.field(name);
    if (field?.type === type) return make(field);
    if (this.request.dialect === 1) return { kind: 'nothing' };
    throw badQuery(field ? `Field is not a ${type.toLowerCase()} field, field: ${name}` : `Unknown Field '${name}'`);
  }
}

function readBound(args: Args, end: string): Bound {
  const text = args.next().toString();
  const isExclusive = text.startsWith('(');
  const value = numberIn(isExclusive ? text.slice(1) : text);
  if (value === undefined) throw badArguments(`Bad ${end} range: ${text}`);
  return { value, isExclusive };
}

function readTags(args: Args): Decoration {
  return { tags: args.accept('TAGS') ? [readWord(args, 'TAGS'), readWord(args, 'TAGS')] : ['<b>', '</b>'] };
}

function readSummary(args: Args): Decoration {
  const summary = { fragments: 3, words: 20, separator: '... ' };
  for (;;) {
    if (args.accept('FRAGS')) summary.fragments = readInteger(args, 'FRAGS');
    else if (args.accept('LEN')) summary.words = readInteger(args, 'LEN');
    else if (args.accept('SEPARATOR')) summary.separator = readWord(args, 'SEPARATOR');
    else return { summary };
  }
}
