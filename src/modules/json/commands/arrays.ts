/** Commands on the arrays in a document. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { requireHeap } from '../../../engine/heap-room.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { parseInt64 } from '../../../util/numbers/int64.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { JsonDocument } from '../document.ts';
import { TOO_LONG } from '../parser.ts';
import { clampIndex } from '../path/evaluator.ts';
import { compareForEditing, type Match } from '../path/match.ts';
import type { JsonPath } from '../path/syntax.ts';
import { ArrayNode, isArray, type Json, type JsonArray, MAX_DEPTH, MAX_LENGTH } from '../tree.ts';
import { areEqual, copyOf, depthOf, weigh } from '../walks.ts';
import { edit, type JsonContext, jsonCommand, utf8 } from './context.ts';
import { BAD_INTEGER, expectedType, NO_ARRAY, NO_PATH, TOO_DEEP } from './errors.ts';
import { FORMAT_ON_RESP2, formatOf, replyEdited, replyExpanded } from './replies.ts';

export const arrappend = jsonCommand({
  syntax: 'JSON.ARRAPPEND key path value [value ...]',
  summary: 'Appends values to the arrays at a path.',
  since: '8.0.0',
  arity: -3,
  flags: ['write', 'denyoom'],
  run(call, args, context) {
    const key = args.next();
    const path = context.path(args.next());
    if (args.isDone) throw wrongArity(call.command.name);
    insert(call, key, path, undefined, parseRest(args, context));
  },
});

export const arrinsert = jsonCommand({
  syntax: 'JSON.ARRINSERT key path index value [value ...]',
  summary: 'Inserts values before an index of the arrays at a path.',
  since: '8.0.0',
  arity: -5,
  flags: ['write', 'denyoom'],
  run(call, args, context) {
    insert(call, args.next(), context.path(args.next()), args.integer(BAD_INTEGER), parseRest(args, context));
  },
});

export const arrpop = jsonCommand({
  syntax: 'JSON.ARRPOP key [FORMAT STRINGS | EXPAND1 | EXPAND] [path [index]]',
  summary: 'Removes and returns an item, by default the last, of the arrays at a path.',
  since: '8.0.0',
  arity: -2,
  flags: ['write'],
  run(call, args, context) {
    const { reply } = call;
    const key = args.next();
    const hasFormat = args.accept('FORMAT', 1);
    const format = hasFormat ? formatOf(args.next(), 'STRING') : 'STRINGS';
    if (hasFormat && reply.protocol === 2) throw FORMAT_ON_RESP2;
    const path = context.optionalPath(args);
    const index = args.isDone ? -1 : Number(parseInt64(args.next()) ?? -1);
    if (path.isLegacy && format !== 'STRINGS')
      throw new ReplyError('Legacy paths are supported only with FORMAT STRINGS');
    const popped = edit(call, key, (document) =>
      editInOrder(document.find(path), path, (array) => ({
        item: array.length > 0 ? document.pop(array, itemIndex(index, array)) : undefined,
      })),
    );
    replyEdited(reply, path, popped, NO_ARRAY, ({ item }) => {
      if (item === undefined) reply.null();
      else if (format === 'STRINGS') reply.bulk(context.serializer.serialize(item));
      else replyExpanded(reply, item, format, context.serializer);
    });
  },
});

export const arrtrim = jsonCommand({
  syntax: 'JSON.ARRTRIM key path start stop',
  summary: 'Keeps only a range of the arrays at a path.',
  since: '8.0.0',
  arity: 5,
  flags: ['write'],
  run(call, args, context) {
    const key = args.next();
    const path = context.path(args.next());
    const start = args.integer(BAD_INTEGER);
    const stop = args.integer(BAD_INTEGER);
    const lengths = edit(call, key, (document) =>
      editInOrder(document.find(path), path, (array) => {
        const end = itemIndex(stop, array) + 1;
        return document.trim(array, Math.min(clampIndex(start, array.length), end), end);
      }),
    );
    replyLengths(call, path, lengths);
  },
});

export const arrindex = jsonCommand({
  syntax: 'JSON.ARRINDEX key path value [start [stop]]',
  summary: 'Finds the first occurrence of a value in the arrays at a path.',
  since: '8.0.0',
  arity: -4,
  flags: ['readonly'],
  run({ db, reply, command }, args, context) {
    const key = args.next();
    const path = context.path(args.next());
    const text = utf8(args.next());
    const start = args.isDone ? 0 : args.integer(BAD_INTEGER);
    const stop = args.isDone ? 0 : args.integer(BAD_INTEGER);
    if (!args.isDone) throw wrongArity(command.name);
    const wanted = context.parseOperand(text);
    const values = db.read(key, JsonDocument)?.select(path);
    if (values === undefined || (path.isLegacy && values.length === 0)) throw NO_PATH;
    if (!path.isLegacy)
      reply.tree(values.map((json) => (isArray(json) ? indexOf(json, wanted, start, stop) : undefined)));
    else if (isArray(values[0])) reply.integer(indexOf(values[0], wanted, start, stop));
    else throw expectedType('array');
  },
});

/** Without an index, it appends. Every array is checked before any is changed. */
function insert(call: Call, key: Slice, path: JsonPath, index: number | undefined, items: Json[]): void {
  const addition = new ArrayNode(items);
  const depth = depthOf(addition);
  const lengths = edit(call, key, (document) => {
    const matches = document.find(path);
    const arrays = matches.filter(({ value }) => isArray(value));
    for (const match of arrays) {
      const { length } = match.value as JsonArray;
      if (index !== undefined && Math.abs(index) > length) throw new ReplyError('ERR index out of bounds');
      if (match.depth + depth >= MAX_DEPTH) throw TOO_DEEP;
      if (length + items.length > MAX_LENGTH) throw TOO_LONG;
    }
    if (arrays.length > 1) requireHeap(call.engine, weigh(addition) * arrays.length);
    const change = (array: JsonArray): number =>
      document.insert(
        array,
        clampIndex(index ?? Infinity, array.length),
        arrays.length > 1 ? items.map(copyOf) : items,
      );
    if (index !== undefined) return editInOrder(matches, path, change);
    return matches.map(({ value }) => (isArray(value) ? change(value) : undefined));
  });
  replyLengths(call, path, lengths);
}

/**
 * Changes the arrays among the matches, inner ones first, while they are still part of the document. The results are in
 * the order of the matches or, for a legacy path, of the changes.
 */
function editInOrder<R>(matches: Match[], path: JsonPath, change: (array: JsonArray) => R): (R | undefined)[] {
  const apply = ({ value }: Match): R | undefined => (isArray(value) ? change(value) : undefined);
  if (matches.length === 1) return [apply(matches[0])];
  const results = new Map(matches.toSorted(compareForEditing).map((match) => [match, apply(match)]));
  return path.isLegacy ? [...results.values()] : matches.map((match) => results.get(match));
}

function replyLengths({ reply }: Call, path: JsonPath, lengths: readonly (number | undefined)[]): void {
  replyEdited(reply, path, lengths, NO_ARRAY, (length) => reply.integer(length));
}

function parseRest(args: Args, context: JsonContext): Json[] {
  return args.rest().map((text) => context.parse(text));
}

/** The index of the nearest item, which is -1 in an empty array. */
function itemIndex(index: number, { length }: JsonArray): number {
  return Math.min(clampIndex(index, length), length - 1);
}

/** `stop` is exclusive, and 0 means the end. */
function indexOf(array: JsonArray, wanted: Json, start: number, stop: number): number {
  const end = stop === 0 ? array.length : clampIndex(stop, array.length);
  for (let i = Math.max(itemIndex(start, array), 0); i < end; i++) if (areEqual(wanted, array.at(i))) return i;
  return -1;
}
