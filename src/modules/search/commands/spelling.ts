/** Spelling correction: for each word of a query that no document has, the known words within a few edits of it. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { nextCount, readWord, unknownArgument } from '../arguments.ts';
import { noteChange } from '../indexes/catalog.ts';
import type { PostingList } from '../indexes/postings.ts';
import type { SearchIndex } from '../indexes/search-index.ts';
import { END } from '../iterators/iterator.ts';
import { TermIterator } from '../iterators/leaves.ts';
import { setting } from '../options.lazy.ts';
import { parseQuery } from '../query/parser.ts';
import { readDialect } from '../query/request.ts';
import { nodesOf, type Term } from '../query/syntax.ts';
import { Dictionaries, type Dictionary } from '../suggestions/dictionaries.ts';
import { isMarked } from '../text/languages.ts';
import { forEachNear, MAX_FUZZY_BYTES } from '../text/patterns.ts';
import { ft, onEveryShard, openShards } from './shared.ts';

const MAX_DISTANCE = 4;
/** Each takes a walk over the lexicon. */
const MAX_WORDS = 1024;
const SINCE = { since: '1.4.0' } as const;

/** With the share of the documents that have it. */
type Correction = readonly [word: string, share: number];

interface Checking {
  readonly shards: readonly SearchIndex[];
  readonly INCLUDE: Dictionary[];
  readonly EXCLUDE: Dictionary[];
  maxDistance: number;
  dialect: number;
}

export const spellCheck = ft({
  ...SINCE,
  syntax: 'FT.SPELLCHECK index query [DISTANCE distance] [TERMS INCLUDE|EXCLUDE dictionary ...] [DIALECT dialect]',
  summary: "Suggests corrections for a query's unknown words.",
  flags: ['readonly'],
  words: [3],
  run(call, args) {
    const shards = openShards(call, args);
    const query = args.next().toString();
    const checking = readChecking(call, args, shards);
    const context = {
      schema: shards[0].schema,
      dialect: checking.dialect,
      parameters: undefined,
      stopWords: new Set<string>(),
    };
    const unknown = nodesOf(parseQuery(query, context)).filter(
      (node): node is Term =>
        node.kind === 'term' &&
        !shards.some(({ terms }) => terms.get(node.text)) &&
        !checking.EXCLUDE.some((dictionary) => dictionary.has(node.text)),
    );
    if (unknown.length > MAX_WORDS) throw new ReplyError(`ERR at most ${MAX_WORDS} words can be corrected at once`);
    writeCorrections(
      call.reply,
      unknown.map((term) => [term.text, correctionsOf(term, checking)]),
    );
  },
});

function readChecking({ engine }: Call, args: Args, shards: readonly SearchIndex[]): Checking {
  const checking: Checking = {
    shards,
    INCLUDE: [],
    EXCLUDE: [],
    maxDistance: 1,
    dialect: setting(engine, 'search-default-dialect'),
  };
  while (!args.isDone) {
    if (args.accept('DIALECT')) {
      checking.dialect = readDialect(args);
    } else if (args.accept('DISTANCE')) {
      checking.maxDistance = nextCount(args) ?? 0;
      if (checking.maxDistance < 1 || checking.maxDistance > MAX_DISTANCE) {
        throw new ReplyError(`bad distance given, distance must be a natural number between 1 to ${MAX_DISTANCE}`);
      }
    } else if (args.accept('TERMS')) {
      const use = args.keyword(
        ['INCLUDE', 'EXCLUDE'],
        new ReplyError('bad format, exlude/include operation was not given'),
      );
      const name = readWord(args, 'TERMS');
      const dictionary = engine.service(Dictionaries).byName.get(name);
      if (dictionary === undefined) throw new ReplyError(`Dict does not exist: ${name}`);
      checking[use].push(dictionary);
    } else {
      throw unknownArgument(args, 'FT.SPELLCHECK');
    }
  }
  return checking;
}

/** The commonest first. */
function correctionsOf({ text, fields }: Term, { shards, INCLUDE, maxDistance }: Checking): Correction[] {
  if (text.length > MAX_FUZZY_BYTES) return [];
  const near = { pattern: text, maxDistance, isPrefix: false };
  const counts = new Map<string, number>();
  const count = (word: string, documents: number): boolean =>
    counts.set(word, (counts.get(word) ?? 0) + documents).size > 0;
  for (const { terms, schema } of shards) {
    const textIds = fields && schema.textFields.map(({ name }) => fields.some((field) => field.name === name));
    const isInScope = (list: PostingList): boolean => new TermIterator(list, schema, textIds).advance(1) !== END;
    forEachNear(terms.sorted, near, (list) => isMarked(list.term) || !isInScope(list) || count(list.term, list.size));
  }
  for (const dictionary of INCLUDE) forEachNear(dictionary, near, (word) => count(word, 0));
  const documents = shards.reduce((sum, index) => sum + index.documents.size, 0) || 1;
  return [...counts].map(([word, holders]): Correction => [word, holders / documents]).sort((a, b) => b[1] - a[1]);
}

function writeCorrections(reply: Reply, terms: readonly (readonly [string, readonly Correction[]])[]): void {
  if (reply.protocol === 2) {
    const pairOf = ([word, share]: Correction) => [() => reply.double(share), word];
    reply.tree(terms.map(([term, corrections]) => [() => reply.status('TERM'), term, corrections.map(pairOf)]));
    return;
  }
  reply.map(1);
  reply.status('results');
  reply.map(terms.length);
  for (const [term, corrections] of terms) {
    reply.bulk(term);
    reply.array(corrections.length);
    for (const [word, share] of corrections) {
      reply.map(1);
      reply.bulk(word);
      reply.double(share);
    }
  }
}

function editDictionary(call: Call, edit: 'add' | 'delete'): void {
  const [changed] = onEveryShard(call, (engine, args) => {
    const count = engine.service(Dictionaries)[edit](args.next().toString(), args.rest().map(String));
    if (count > 0) noteChange(engine, call.argv);
    return count;
  });
  call.reply.integer(changed);
}

export const dictionaryAdd = ft({
  ...SINCE,
  syntax: 'FT.DICTADD dictionary term [term ...]',
  summary: 'Adds words to a dictionary.',
  flags: ['write', 'denyoom'],
  words: [3],
  run: (call) => editDictionary(call, 'add'),
});

export const dictionaryDelete = ft({
  ...SINCE,
  syntax: 'FT.DICTDEL dictionary term [term ...]',
  summary: 'Removes words from a dictionary.',
  flags: ['write'],
  words: [3],
  run: (call) => editDictionary(call, 'delete'),
});

export const dictionaryDump = ft({
  ...SINCE,
  syntax: 'FT.DICTDUMP dictionary',
  summary: "Lists a dictionary's words.",
  flags: ['readonly'],
  words: [2, 2],
  run({ engine, reply }, args) {
    const words = engine.service(Dictionaries).byName.get(args.next().toString())?.keysArray() ?? [];
    reply.set(words.length);
    for (const word of words) reply.bulk(word);
  },
});
