/** Commands that describe values. Each treats a missing key, and a legacy path that misses, in its own way. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import type { Tree } from '../../../protocol/reply.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { JsonDocument } from '../document.ts';
import { isArray, isInteger, isObject, type Json } from '../tree.ts';
import { weigh } from '../walks.ts';
import { type JsonContext, jsonCommand, utf8 } from './context.ts';
import { expectedType, NO_ARRAY, NO_KEY, NO_OBJECT, NO_PATH } from './errors.ts';

interface Inspection {
  /** Undefined for a value of the wrong type. */
  describe(json: Json): Tree;
  /** The answer, or the error, for a missing key: under a JSONPath, and under a legacy path. */
  readonly noKey: Tree | ReplyError;
  readonly noLegacyKey?: Tree;
  /** The errors of a legacy path. Without one, the answer is null. */
  readonly noMatch?: ReplyError;
  readonly wrongType?: ReplyError;
}

const TYPE: Inspection = { describe: typeName, noKey: undefined };
const MEMORY: Inspection = { describe: weigh, noKey: [], noLegacyKey: 0, noMatch: NO_PATH };
const STRLEN: Inspection = {
  describe: (json) => (typeof json === 'string' ? json.length : undefined),
  noKey: NO_KEY,
  noMatch: NO_PATH,
  wrongType: expectedType('string'),
};
const ARRLEN: Inspection = {
  describe: (json) => (isArray(json) ? json.length : undefined),
  noKey: NO_KEY,
  noMatch: NO_PATH,
  wrongType: NO_ARRAY,
};
const OBJLEN: Inspection = {
  describe: (json) => (isObject(json) ? json.length : undefined),
  noKey: NO_OBJECT,
  wrongType: expectedType('object'),
};
const OBJKEYS: Inspection = {
  describe: (json) => (isObject(json) ? json.names : undefined),
  noKey: NO_KEY,
  wrongType: NO_OBJECT,
};

const READER = { since: '8.0.0', arity: -2, flags: ['readonly'] } as const;

export const type = jsonCommand({
  ...READER,
  syntax: 'JSON.TYPE key [path]',
  summary: 'Returns the type of the values at a path.',
  run(call, args, context) {
    const answer = inspect(call, args, context, TYPE);
    call.reply.tree(call.reply.protocol === 3 ? [answer] : answer);
  },
});

export const strlen = jsonCommand({
  ...READER,
  syntax: 'JSON.STRLEN key [path]',
  summary: 'Returns the length in bytes of the strings at a path.',
  run: (call, args, context) => call.reply.tree(inspect(call, args, context, STRLEN)),
});

export const arrlen = jsonCommand({
  ...READER,
  syntax: 'JSON.ARRLEN key [path]',
  summary: 'Returns the length of the arrays at a path.',
  run: (call, args, context) => call.reply.tree(inspect(call, args, context, ARRLEN)),
});

export const objlen = jsonCommand({
  ...READER,
  syntax: 'JSON.OBJLEN key [path]',
  summary: 'Returns the number of members of the objects at a path.',
  run: (call, args, context) => call.reply.tree(inspect(call, args, context, OBJLEN)),
});

export const objkeys = jsonCommand({
  ...READER,
  syntax: 'JSON.OBJKEYS key [path]',
  summary: 'Returns the names of the members of the objects at a path.',
  run: (call, args, context) => call.reply.tree(inspect(call, args, context, OBJKEYS)),
});

export const debug = jsonCommand({
  ...READER,
  syntax: 'JSON.DEBUG MEMORY key [path] | HELP',
  summary: 'Returns the memory that the values at a path take.',
  keys: [],
  run(call, args, context) {
    const { reply } = call;
    const action = utf8(args.next());
    if (action.is('MEMORY')) {
      if (args.isDone) throw wrongArity(call.command.name);
      reply.tree(inspect(call, args, context, MEMORY));
    } else if (action.is('HELP')) {
      reply.bulks(['MEMORY <key> [path] - reports memory usage', 'HELP                - this message']);
    } else if (action.is('DEFRAG_INFO')) {
      // Documents are on V8's heap, which compacts itself.
      reply.tree({ defrag_ended: 0, defrag_started: 0, keys_defrag: 0 });
    } else {
      throw new ReplyError('ERR unknown subcommand - try `JSON.DEBUG HELP`');
    }
  },
});

function inspect({ db }: Call, args: Args, context: JsonContext, inspection: Inspection): Tree {
  const { describe, noKey, noLegacyKey, noMatch, wrongType } = inspection;
  const key = args.next();
  const path = context.optionalPath(args);
  const document = db.read(key, JsonDocument);
  if (document === undefined) return path.isLegacy ? noLegacyKey : answerOrThrow(noKey);
  if (!path.isLegacy) return document.select(path).map(describe);
  if (path.error !== undefined && noMatch === undefined) return undefined;
  const [first] = document.select(path);
  return first === undefined ? answerOrThrow(noMatch) : (describe(first) ?? answerOrThrow(wrongType));
}

function answerOrThrow(outcome: Tree | ReplyError): Tree {
  if (outcome instanceof ReplyError) throw outcome;
  return outcome;
}

function typeName(json: Json): string {
  if (json === null) return 'null';
  if (typeof json === 'string' || typeof json === 'boolean') return typeof json;
  if (isArray(json)) return 'array';
  if (isObject(json)) return 'object';
  return isInteger(json) ? 'integer' : 'number';
}
