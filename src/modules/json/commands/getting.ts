/** Commands that send values. */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { wrongArity } from '../../../util/reply-error.ts';
import { JsonDocument, type JsonDocumentView } from '../document.ts';
import type { JsonPath } from '../path/syntax.ts';
import type { JsonSerializer, Layout } from '../serializer.ts';
import { ArrayNode, type Json, ObjectNode } from '../tree.ts';
import { type JsonContext, jsonCommand, LEGACY_ROOT, utf8 } from './context.ts';
import { NO_PATH } from './errors.ts';
import { FORMAT_ON_RESP2, type Format, formatOf, replyBracketed, replyEach, replyExpanded } from './replies.ts';

const OPTIONS = ['FORMAT', 'INDENT', 'NEWLINE', 'SPACE', 'NOESCAPE'] as const;
const LAYOUT_FIELDS = { INDENT: 'indent', NEWLINE: 'newline', SPACE: 'space' } as const;

interface GetRequest {
  readonly paths: JsonPath[];
  readonly format: Format;
  readonly layout: Layout | undefined;
}

export const get = jsonCommand({
  syntax: 'JSON.GET key [INDENT indent] [NEWLINE newline] [SPACE space] [FORMAT STRING | EXPAND1 | EXPAND] [path ...]',
  summary: 'Returns the values at one or more paths, as JSON text.',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  run(call, args, context) {
    const { db, reply } = call;
    const { serializer } = context;
    const key = args.next();
    const { paths, format, layout } = readRequest(call, args, context);
    const document = db.read(key, JsonDocument);
    if (document === undefined) {
      reply.null();
    } else if (format !== 'STRING' && reply.protocol === 3) {
      const found = paths.map((path) => (path.error === undefined ? document.select(path) : []));
      replyEach(reply, found, (values) =>
        replyEach(reply, values, (json) => replyExpanded(reply, json, format, serializer, layout)),
      );
    } else if (paths.length > 1) {
      reply.bulk(serializer.serialize(byPath(document, paths), layout));
    } else {
      const text = textAt(document, paths[0], serializer, layout);
      if (text === undefined) throw NO_PATH;
      reply.bulk(text);
    }
  },
});

export const mget = jsonCommand({
  syntax: 'JSON.MGET key [key ...] path',
  summary: 'Returns the values at a path in several documents.',
  since: '8.0.0',
  arity: -3,
  flags: ['readonly'],
  run({ db, reply }, args, context) {
    const keys = args.take(args.remaining - 1);
    const path = context.path(args.next());
    reply.array(keys.length);
    for (const key of keys) {
      const value = db.lookup(key)?.value;
      const isReadable = value instanceof JsonDocument && path.error === undefined;
      reply.bulk(isReadable ? textAt(value, path, context.serializer) : undefined);
    }
  },
});

export const resp = jsonCommand({
  syntax: 'JSON.RESP key [path]',
  summary: 'Returns the values at a path as nested RESP arrays.',
  since: '8.0.0',
  arity: -2,
  flags: ['readonly'],
  run({ db, reply }, args, context) {
    const key = args.next();
    const path = context.optionalPath(args);
    const values = db.read(key, JsonDocument)?.select(path);
    if (values === undefined) reply.null();
    else if (!path.isLegacy) replyEach(reply, values, (json) => replyBracketed(reply, json));
    else if (values.length > 0) replyBracketed(reply, values[0]);
    else throw NO_PATH;
  },
});

/** Options and paths come in any order. */
function readRequest({ reply, command }: Call, args: Args, context: JsonContext): GetRequest {
  const paths: JsonPath[] = [];
  let format: Format = 'STRING';
  let layout: Layout | undefined;
  while (!args.isDone) {
    const option = args.oneOf(OPTIONS);
    if (option === undefined) paths.push(context.path(args.next()));
    if (option === undefined || option === 'NOESCAPE') continue;
    if (option === 'FORMAT' && reply.protocol === 2 && paths.length === 0) throw FORMAT_ON_RESP2;
    if (args.isDone) throw wrongArity(command.name);
    if (option === 'FORMAT') format = formatOf(args.next(), 'STRINGS');
    else
      layout = { indent: '', newline: '', space: '', ...layout, [LAYOUT_FIELDS[option]]: utf8(args.next()).toString() };
  }
  return { paths: paths.length > 0 ? paths : [LEGACY_ROOT], format, layout };
}

function textAt(
  document: JsonDocumentView,
  path: JsonPath,
  serializer: JsonSerializer,
  layout?: Layout,
): Slice | undefined {
  const values = document.select(path);
  if (!path.isLegacy) return serializer.serializeAll(values, layout);
  return values.length > 0 ? serializer.serialize(values[0], layout) : undefined;
}

/** An object with a member for each path that compiles. One JSONPath among them makes every member a list. */
function byPath(document: JsonDocumentView, paths: readonly JsonPath[]): Json {
  const isLegacy = paths.every((path) => path.isLegacy);
  const object = new ObjectNode();
  for (const path of paths.filter(({ error }) => error === undefined)) {
    const values = document.select(path);
    if (isLegacy && values.length === 0) throw NO_PATH;
    object.set(path.text, isLegacy ? values[0] : new ArrayNode(values));
  }
  return object;
}
