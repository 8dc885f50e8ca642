/**
 * Reads a document from an RDB file, in each form that RedisJSON has had:
 *
 *     version 4    one string of CBOR, which is what is written
 *     version 3    one string of JSON text
 *     version 2    the same, and perhaps two strings about an index
 *     version 0    the tree, with tagged fields for each node
 */
import { check, RdbError } from '../../rdb/format.ts';
import type { ModuleReader } from '../../rdb/module-format.ts';
import { attempt } from '../../util/errors.ts';
import { decodeCbor, finiteFloat, MALFORMED, textOf } from './cbor/decoder.ts';
import { JsonParser } from './parser.ts';
import { ArrayNode, type Json, MAX_DEPTH, MAX_LENGTH, ObjectNode } from './tree.ts';
import { isUtf8 } from './utf8.ts';

const NodeType = { null: 1, string: 2, float: 4, integer: 8, boolean: 16, object: 32, array: 64, member: 128 } as const;

export function loadJson(reader: ModuleReader): Json {
  const { version } = reader;
  if (version === 4) return decodeCbor(reader.string());
  if (version === 0) return loadNode(reader, 1);
  const text = reader.string();
  const json = attempt(() => new JsonParser().parse(text));
  check(version !== 1 && json !== undefined && isUtf8(text), MALFORMED);
  if (version === 2 && reader.unsigned() > 0) {
    reader.string();
    reader.string();
  }
  return json;
}

function loadNode(reader: ModuleReader, depth: number): Json {
  const type = reader.unsigned();
  if (type === NodeType.null) return null;
  if (type === NodeType.string) return textOf(reader.string());
  if (type === NodeType.float) return finiteFloat(reader.double());
  if (type === NodeType.integer) return reader.signed();
  if (type === NodeType.boolean) return reader.string().is('1');
  if (type !== NodeType.object && type !== NodeType.array) throw new RdbError(MALFORMED);
  const length = reader.unsigned();
  check(depth < MAX_DEPTH && length <= MAX_LENGTH, MALFORMED);
  const names: string[] = [];
  const values: Json[] = [];
  while (values.length < length) {
    if (type === NodeType.object) {
      check(reader.unsigned() === NodeType.member, MALFORMED);
      names.push(textOf(reader.string()));
    }
    values.push(loadNode(reader, depth + 1));
  }
  return type === NodeType.object ? ObjectNode.of(names, values) : ArrayNode.of(values);
}
