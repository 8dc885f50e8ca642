/**
 * SORT works in four steps: gather the elements, order them (by themselves, or by the weights that BY names), cut
 * out LIMIT's window, and turn each into what the GETs name. Everything is borrowed until the result is written.
 */
import { type Args, doubleOf } from '../../engine/args.ts';
import type { Call } from '../../engine/call.ts';
import { command, type KeyUse } from '../../engine/command.ts';
import { type KeyFlag, type KeySpec, keyAt } from '../../engine/key-specs.ts';
import { KeyPatterns } from '../../engine/ports/key-patterns.ts';
import type { Database } from '../../store/database.ts';
import { List, type ListView } from '../../store/values/list.ts';
import { SetValue, type SetView } from '../../store/values/set.ts';
import { SortedSet, type SortedSetView } from '../../store/values/sorted-set.ts';
import { asSlice, type Element } from '../../structures/listpack-format.ts';
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';
import { sortedWindow } from '../../util/partial-sort.ts';
import { ReplyError, SYNTAX, WRONG_TYPE } from '../../util/reply-error.ts';
import { SortPattern } from './sort-pattern.ts';

const BAD_SCORE = new ReplyError("ERR One or more scores can't be converted into double");

const OPTIONS = '[BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]';
const CATEGORIES = ['set', 'sortedset', 'list', 'dangerous'];
const READ: KeyFlag[] = ['RO', 'access'];
const STORED: KeyFlag[] = ['OW', 'update'];

type Source = ListView | SetView | SortedSetView;

class SortOptions {
  by: SortPattern | undefined = undefined;
  /** A BY that names no key leaves the elements unsorted. */
  keepsOrder = false;
  offset = 0;
  /** Negative for all. */
  count = -1;
  readonly gets: SortPattern[] = [];
  isDescending = false;
  isAlpha = false;
  destination: Slice | undefined = undefined;
}

export const sort = command({
  syntax: `SORT key ${OPTIONS} [STORE destination]`,
  summary: 'Sorts the elements of a list, set or sorted set, and returns or stores them.',
  since: '1.0.0',
  arity: -2,
  flags: ['write', 'denyoom'],
  categories: CATEGORIES,
  keys: [keyAt(1, ...READ), unknownKeys(READ), unknownKeys(STORED)],
  findKeys: sourceAndDestination,
  run: (call, args) => runSort(call, args.next(), optionsOf(call, args, true)),
});

export const sortRo = command({
  syntax: `SORT_RO key ${OPTIONS}`,
  summary: 'Sorts the elements of a list, set or sorted set, and returns them.',
  since: '7.0.0',
  arity: -2,
  flags: ['readonly'],
  categories: CATEGORIES,
  keys: [keyAt(1, ...READ), unknownKeys(READ)],
  run: (call, args) => runSort(call, args.next(), optionsOf(call, args, false)),
});

function unknownKeys(flags: KeyFlag[]): KeySpec {
  return { flags, begin: 'unknown', find: 'unknown' };
}

/** Of several STOREs the last counts. */
function sourceAndDestination(argv: readonly Slice[]): KeyUse[] {
  const uses: KeyUse[] = [{ index: 1, flags: READ }];
  for (let i = 2; i < argv.length - 1; i++) {
    if (argv[i].is('LIMIT')) i += 2;
    else if (argv[i].is('BY') || argv[i].is('GET')) i++;
    else if (argv[i].is('STORE')) uses[1] = { index: ++i, flags: STORED };
  }
  return uses;
}

function optionsOf(call: Call, args: Args, mayStore: boolean): SortOptions {
  const options = new SortOptions();
  while (!args.isDone) {
    if (args.accept('ASC')) options.isDescending = false;
    else if (args.accept('DESC')) options.isDescending = true;
    else if (args.accept('ALPHA')) options.isAlpha = true;
    else if (args.accept('LIMIT', 2)) [options.offset, options.count] = [args.integer(), args.integer()];
    else if (mayStore && args.accept('STORE')) options.destination = args.next();
    else if (args.accept('GET')) options.gets.push(permittedPattern(call, 'GET', args.next()));
    else if (args.accept('BY')) options.by = permittedPattern(call, 'BY', args.next());
    else throw SYNTAX;
    if (options.by?.namesKeys === false) options.keepsOrder = true;
  }
  return options;
}

/** Redis checks every GET pattern, but only a BY that names keys. */
function permittedPattern(call: Call, option: 'BY' | 'GET', word: Slice): SortPattern {
  const pattern = new SortPattern(word);
  if (option === 'GET' || pattern.namesKeys) call.engine.service(KeyPatterns).requested.emit(call, option, word);
  return pattern;
}

function runSort(call: Call, key: Slice, options: SortOptions): void {
  const { db, reply } = call;
  const { gets, destination } = options;
  const source = sourceAt(db, key);
  const elements = source === undefined ? [] : selection(call, source, options);
  const results =
    gets.length === 0 ? elements : elements.flatMap((each) => gets.map((get) => get.valueFor(call, each)));
  if (destination === undefined) {
    reply.bulks(results);
    return;
  }
  const list = new List(call.engine.store);
  for (const result of results) list.append(result ?? EMPTY);
  list.compact();
  db.put(destination, list, 'sortstore');
  reply.integer(results.length);
}

function sourceAt(db: Database, key: Slice): Source | undefined {
  const value = db.lookup(key)?.value;
  if (value === undefined || value instanceof List || value instanceof SetValue) return value;
  if (!(value instanceof SortedSet)) throw WRONG_TYPE;
  // Redis sorts only from a skiplist, and OBJECT ENCODING shows it afterwards.
  if (value.encoding === 'skiplist') return value;
  db.update(key, SortedSet, [], (zset) => zset.reserve(zset.size, Infinity));
  return db.read(key, SortedSet, 'silent');
}

/** The elements in LIMIT's window, in their final order. */
function selection(call: Call, source: Source, options: SortOptions): Slice[] {
  const { size } = source;
  const from = Math.min(Math.max(options.offset, 0), size);
  const to = options.count < 0 ? size : Math.min(from + options.count, size);
  if (options.keepsOrder && !(source instanceof SetValue))
    return unsortedWindow(source, from, to, options.isDescending);
  const elements: Slice[] = [];
  source.forEach((element: Element) => {
    elements.push(asSlice(element));
  });
  if (!options.keepsOrder) return ordered(call, elements, options, from, to);
  // A set's own order differs from server to server, so it must not reach the data, directly or through a script.
  const mustBeDeterministic = options.destination !== undefined || call.client.origin === 'script';
  if (!mustBeDeterministic) return elements.slice(from, to);
  return ordered(call, elements, { ...options, by: undefined, isAlpha: true }, from, to);
}

/** Reads only the window, from either end. */
function unsortedWindow(source: ListView | SortedSetView, from: number, to: number, reverse: boolean): Slice[] {
  const { size } = source;
  const elements: Slice[] = [];
  const collect = (element: Element): number => elements.push(asSlice(element));
  if (source instanceof List) source.walk(reverse ? size - 1 - from : from, to - from, reverse, collect);
  else source.walk(reverse ? { from: size - to, to: size - from } : { from, to }, reverse, collect);
  return elements;
}

function ordered(call: Call, elements: readonly Slice[], options: SortOptions, from: number, to: number): Slice[] {
  const { by, destination } = options;
  const weights = by === undefined ? elements : elements.map((element) => by.valueFor(call, element));
  const sign = options.isDescending ? -1 : 1;
  let order: number[];
  if (options.isAlpha) {
    // For a reply Redis collates C strings, here as the C locale does. For STORE it compares all the bytes.
    const texts = destination === undefined ? weights.map((weight) => weight && upToZero(weight)) : weights;
    // Comparing texts is costly, and `Array.sort` needs the fewest comparisons.
    order = texts
      .map((_, index) => index)
      .sort((a, b) => sign * compareTexts(texts[a], texts[b]))
      .slice(from, to);
  } else {
    const scores = weights.map((weight) => sign * scoreOf(weight));
    order = sortedWindow(scores, from, to, (a, b) => sign * elements[a].compare(elements[b]));
  }
  return order.map((index) => elements[index]);
}

/** What C's string functions see of the bytes. */
function upToZero(bytes: Slice): Slice {
  for (let i = 0; i < bytes.length; i++) if (bytes.at(i) === 0) return bytes.sub(0, i);
  return bytes;
}

/** A missing weight comes first. */
function compareTexts(a: Slice | undefined, b: Slice | undefined): number {
  return a && b ? a.compare(b) : Number(a !== undefined) - Number(b !== undefined);
}

/** A missing weight is 0. */
function scoreOf(weight: Slice | undefined): number {
  return weight === undefined ? 0 : doubleOf(weight, BAD_SCORE);
}
