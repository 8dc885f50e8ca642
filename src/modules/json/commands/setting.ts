/** Commands that put values at paths, and may create a document. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { requireHeap } from '../../../engine/heap-room.ts';
import { keyRange } from '../../../engine/key-specs.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { upperCase } from '../../../util/bytes/text.ts';
import { ReplyError, SYNTAX, wrongArity } from '../../../util/reply-error.ts';
import { JsonDocument, type JsonDocumentView } from '../document.ts';
import type { Precision } from '../floats.ts';
import { isPackedItem, Match, outermost } from '../path/match.ts';
import { isSingular, type JsonPath } from '../path/syntax.ts';
import { isObject, type Json, MAX_DEPTH } from '../tree.ts';
import { copyOf, depthOf, weigh } from '../walks.ts';
import { edit, jsonCommand, utf8 } from './context.ts';
import { PACKED_ITEM, TOO_DEEP } from './errors.ts';

const NOT_AT_ROOT = new ReplyError('ERR new objects must be created at the root');

const PRECISIONS = new Map<string, Precision>([
  ['FP16', 'F16'],
  ['BF16', 'BF16'],
  ['FP32', 'F32'],
  ['FP64', 'F64'],
]);

type Condition = 'NX' | 'XX' | undefined;

/** Where a value is to go: in the place of what a path matches or, if that is nothing, in a new member. */
interface Targets {
  readonly places: readonly Match[];
  readonly isNew: boolean;
}

export const set = jsonCommand({
  syntax: 'JSON.SET key path value [NX | XX] [FPHA FP16 | BF16 | FP32 | FP64]',
  summary: 'Sets the values at a path, or creates a document.',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  run(call, args, context) {
    const key = args.next();
    const path = context.path(args.next());
    const text = args.next();
    let condition: Condition;
    let precision: Precision | undefined;
    while (!args.isDone) {
      const option = args.keyword(['NX', 'XX', 'FORMAT', 'FPHA']);
      if (option === 'FORMAT') checkFormat(operand(call, args));
      else if (option === 'FPHA') precision = precisionOf(operand(call, args));
      else if (condition === undefined) condition = option;
      else throw SYNTAX;
    }
    const document = call.db.read(key, JsonDocument, 'write');
    const json = context.parse(text, precision);
    if (condition === 'XX' && document === undefined) call.reply.null();
    else replyDone(call, store(call, key, targetsOf(document, path, condition, outermost), json));
  },
});

export const mset = jsonCommand({
  syntax: 'JSON.MSET key path value [key path value ...]',
  summary: 'Sets values in several documents at once.',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  keys: [keyRange(1, -1, 3, 'RW')],
  run(call, args, context) {
    const writes: { key: Slice; targets: Targets | undefined; json: Json }[] = [];
    let bytes = 0;
    while (!args.isDone) {
      const key = args.next();
      const document = call.db.read(key, JsonDocument, 'write');
      const targets = targetsOf(document, context.path(operand(call, args)), undefined, outermost);
      const json = context.parse(operand(call, args));
      writes.push({ key, targets, json });
      bytes += weigh(json) * (targets?.places.length ?? 1);
    }
    requireHeap(call.engine, bytes);
    for (const { key, targets, json } of writes) store(call, key, targets, json);
    call.reply.ok();
  },
});

export const merge = jsonCommand({
  syntax: 'JSON.MERGE key path patch',
  summary: 'Applies a JSON Merge Patch (RFC 7396) to the values at a path.',
  since: '8.0.0',
  arity: -4,
  flags: ['write', 'denyoom'],
  run(call, args, context) {
    const key = args.next();
    const path = context.path(args.next());
    const text = args.next();
    while (!args.isDone) {
      args.keyword(['FORMAT']);
      checkFormat(operand(call, args));
    }
    const document = call.db.read(key, JsonDocument, 'write');
    const patch = context.parse(text);
    const targets = targetsOf(document, path, undefined, (matches) => matches);
    const depth = depthOf(patch);
    if (targets === undefined || targets.isNew) {
      if (targets?.places.some((place) => place.depth + depth >= MAX_DEPTH)) throw TOO_DEEP;
      replyDone(call, store(call, key, targets, patch));
      return;
    }
    if (targets.places.some(isPackedItem) && outermost([...targets.places]).some(isPackedItem)) throw PACKED_ITEM;
    const places = targets.places.filter((place) => place.depth + depth < MAX_DEPTH);
    requireHeap(call.engine, weigh(patch) * places.length);
    edit(call, key, (edited) => places.map((place) => edited.merge(place, places.length > 1 ? copyOf(patch) : patch)));
    replyDone(call, places.length > 0);
  },
});

/** Undefined if the document is to be created. */
function targetsOf(
  document: JsonDocumentView | undefined,
  path: JsonPath,
  condition: Condition,
  arrange: (matches: Match[]) => Match[],
): Targets | undefined {
  if (document === undefined) {
    if (path.isRoot) return undefined;
    throw NOT_AT_ROOT;
  }
  const matches = document.find(path);
  if (condition === 'XX' || (condition !== 'NX' && matches.length > 0))
    return { places: arrange(matches), isNew: false };
  if (!path.steps.every(isSingular)) throw new ReplyError('Err wrong static path');
  if (matches.length > 0) return { places: [], isNew: false };
  const last = path.steps[path.steps.length - 1];
  if (last.kind !== 'names') throw new ReplyError('ERR array index out of range');
  const parents = document.find({ ...path, steps: path.steps.slice(0, -1) }).filter(({ value }) => isObject(value));
  return { places: parents.map((parent) => new Match(null, parent, last.names[0])), isNew: true };
}

/** Says whether it stored anything. As in RedisJSON, a place where the value would lie too deep is passed over. */
function store(call: Call, key: Slice, targets: Targets | undefined, json: Json): boolean {
  const { db, engine, command } = call;
  if (targets === undefined) {
    // JSON.MSET may have created it since its targets were found.
    const wasReplaced = db.update(key, JsonDocument, command.name, (document) => document.set(new Match(null), json));
    if (wasReplaced === undefined) db.put(key, new JsonDocument(engine.store, json), command.name);
    return true;
  }
  const { places, isNew } = targets;
  if (places.length > 1) requireHeap(engine, weigh(json) * places.length);
  const depth = places.some((place) => place.depth > 0) ? depthOf(json) : 0;
  return edit(call, key, (document) => {
    let isDone = false;
    for (const place of places) {
      if (place.depth + depth >= MAX_DEPTH || (document.valueAt(place) === undefined) !== isNew) continue;
      if (document.set(place, isDone ? copyOf(json) : json)) isDone = true;
    }
    return isDone;
  });
}

function replyDone({ reply }: Call, isDone: boolean): void {
  if (isDone) reply.ok();
  else reply.null();
}

function operand({ command }: Call, args: Args): Slice {
  if (args.isDone) throw wrongArity(command.name);
  return args.next();
}

function checkFormat(word: Slice): void {
  const format = utf8(word).toString();
  if (format === 'BSON') throw new ReplyError('ERR FORMAT BSON is not supported');
  if (format !== 'JSON' && format !== 'STRING') throw new ReplyError('ERR wrong format');
}

function precisionOf(word: Slice): Precision {
  const precision = PRECISIONS.get(upperCase(utf8(word).toString()));
  if (precision === undefined) throw new ReplyError('ERR invalid FPHA type');
  return precision;
}
