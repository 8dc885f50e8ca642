/** The options that FT.SEARCH and FT.AGGREGATE share: those that say how to read the query, and how to score it. */
import type { Args } from '../../../engine/args.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { nextCount, readChoice, readInteger, readList, readWord, readWords } from '../arguments.ts';
import { badArguments, badQuery, searchError } from '../errors.ts';
import { MAX_DIALECT, MAX_TANH_FACTOR, setting } from '../options.lazy.ts';
import type { Field, Schema } from '../schema/schema.ts';
import { DEFAULT_SCORER, SCORERS } from '../scoring/scorers.ts';
import { findLanguage, type Language, requireSupported } from '../text/languages.ts';
import { DEFAULT_STOP_WORDS } from '../text/tokenizer.ts';
import { EXPANDERS, type ExpansionOptions, expand } from './expansion.ts';
import { parseQuery } from './parser.ts';
import { type QueryNode, restricted } from './syntax.ts';

const NO_STOP_WORDS: ReadonlySet<string> = new Set();
const KEYWORDS = [
  ...['DIALECT', 'PARAMS', 'TIMEOUT', 'VERBATIM', 'NOSTOPWORDS', 'LANGUAGE', 'EXPANDER', 'INFIELDS', 'INKEYS', 'SLOP'],
  ...['INORDER', 'SCORER', 'PAYLOAD', 'BM25STD_TANH_FACTOR', 'FORMAT', 'WITHCOUNT', 'WITHOUTCOUNT'],
] as const;

export class Request {
  dialect: number;
  timeoutMs: number;
  parameters: Map<string, Slice> | undefined = undefined;
  isVerbatim = false;
  stopWords: ReadonlySet<string>;
  language: Language;
  expander: ExpansionOptions['expander'] = 'DEFAULT';
  fields: readonly Field[] | undefined = undefined;
  slop: number | undefined = undefined;
  isInOrder = false;
  scorer = DEFAULT_SCORER;
  payload: string | undefined = undefined;
  tanhFactor: number;
  /** FORMAT EXPAND: JSON goes as RESP3's own arrays and maps. */
  isExpanded = false;
  /** Undefined leaves it to the dialect. */
  wantsCount: boolean | undefined = undefined;
  /** What options add to the query. */
  readonly conditions: QueryNode[] = [];

  constructor(
    engine: Engine,
    readonly schema: Schema,
    private readonly query: string,
  ) {
    this.dialect = setting(engine, 'search-default-dialect');
    this.timeoutMs = setting(engine, 'search-timeout');
    this.tanhFactor = setting(engine, 'search-bm25std-tanh-factor');
    this.stopWords = schema.stopWords ?? DEFAULT_STOP_WORDS;
    this.language = schema.language;
  }

  /** Reads one option, if one of these is next. */
  read(args: Args): boolean {
    const keyword = args.oneOf(KEYWORDS);
    if (keyword === 'DIALECT') this.dialect = readDialect(args);
    else if (keyword === 'PARAMS') this.readParameters(readList(args, keyword));
    else if (keyword === 'TIMEOUT') this.timeoutMs = nextCount(args) ?? fail('TIMEOUT requires a non negative integer');
    else if (keyword === 'VERBATIM') this.isVerbatim = true;
    else if (keyword === 'NOSTOPWORDS') this.stopWords = NO_STOP_WORDS;
    else if (keyword === 'LANGUAGE') this.readLanguage(readWord(args, keyword));
    else if (keyword === 'EXPANDER') this.expander = readChoice(args, keyword, EXPANDERS);
    else if (keyword === 'INFIELDS') this.readFields(readWords(args, keyword));
    else if (keyword === 'INKEYS') this.conditions.push({ kind: 'keys', keys: readWords(args, keyword) });
    else if (keyword === 'SLOP') this.readSlop(readInteger(args, keyword, -1));
    else if (keyword === 'INORDER') this.isInOrder = true;
    else if (keyword === 'SCORER') this.readScorer(readWord(args, keyword));
    else if (keyword === 'PAYLOAD') this.payload = readWord(args, keyword);
    else if (keyword === 'BM25STD_TANH_FACTOR') this.tanhFactor = readInteger(args, keyword, 1, MAX_TANH_FACTOR);
    else if (keyword === 'FORMAT') this.isExpanded = readChoice(args, keyword, ['STRING', 'EXPAND']) === 'EXPAND';
    else if (keyword !== undefined) this.wantsCount = keyword === 'WITHCOUNT';
    return keyword !== undefined;
  }

  /** The query's tree, once all options are read. */
  parse(): QueryNode {
    const root = this.conditions.reduce(restricted, parseQuery(this.query, this));
    return this.isVerbatim ? root : expand(root, this);
  }

  private readParameters(list: Args): void {
    if (this.parameters)
      throw searchError('ADD_ARGS', 'Multiple PARAMS are not allowed. Parameters can be defined only once');
    if (list.isDone || list.remaining % 2 !== 0)
      throw searchError('ADD_ARGS', 'Parameters must be specified in PARAM VALUE pairs');
    this.parameters = new Map();
    while (!list.isDone) {
      const name = list.next().toString();
      if (this.parameters.has(name)) throw searchError('ADD_ARGS', `Duplicate parameter \`${name}\``);
      this.parameters.set(name, list.next());
    }
  }

  private readLanguage(name: string): void {
    const language = findLanguage(name);
    if (language === undefined) throw badQuery('No such language');
    this.language = requireSupported(language);
  }

  private readFields(names: readonly string[]): void {
    if (names.length > 0) this.fields = this.schema.textFields.filter(({ name }) => names.includes(name));
  }

  private readSlop(slop: number): void {
    this.slop = slop < 0 ? undefined : slop;
  }

  private readScorer(name: string): void {
    if (!SCORERS.has(name)) throw badQuery(`No such scorer ${name}`);
    this.scorer = name;
  }
}

export function readDialect(args: Args): number {
  const dialect = nextCount(args) ?? 0;
  return dialect >= 1 && dialect <= MAX_DIALECT
    ? dialect
    : fail(`DIALECT requires a non negative integer >=1 and <= ${MAX_DIALECT}`);
}

/** After LIMIT. */
export function readLimit(args: Args, maxCount: number, maxOffset: number): [offset: number, count: number] {
  if (args.remaining < 2) fail('LIMIT requires two arguments');
  const [offset, count] = [nextCount(args), nextCount(args)];
  if (offset === undefined || count === undefined) return fail('LIMIT needs two numeric arguments');
  if (count === 0 && offset > 0) throw searchError('LIMIT_OVER', 'The `offset` of the LIMIT must be 0 when `num` is 0');
  if (count > maxCount) throw searchError('LIMIT_OVER', `LIMIT exceeds maximum of ${maxCount}`);
  if (offset > maxOffset) throw searchError('LIMIT_OVER', `OFFSET exceeds maximum of ${maxOffset}`);
  return [offset, count];
}

function fail(text: string): never {
  throw badArguments(text);
}
