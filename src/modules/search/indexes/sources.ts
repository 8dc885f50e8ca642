/** A key's value as an index reads it: a hash by its fields, a JSON document by paths. Like a view, it lasts one command. */
import type { Database } from '../../../store/database.ts';
import { Hash, type HashView } from '../../../store/values/hash.ts';
import { encode, isOnMap, type Point } from '../../../structures/geohash.ts';
import { asSlice } from '../../../structures/listpack-format.ts';
import { Slice, widen, writeByteString } from '../../../util/bytes/slice.ts';
import { parseDouble } from '../../../util/numbers/double.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { JsonDocument, type JsonDocumentView } from '../../json/document.ts';
import { isArray, isNumber, isObject, type Json, type JsonArray, toDouble } from '../../json/tree.ts';
import { fromJson, Selection, type Value } from '../aggregation/values.ts';
import { numberIn } from '../arguments.ts';
import { blobBytes, ELEMENT_TYPES, unpack } from '../schema/element-types.ts';
import type { Field, Path, Schema, VectorOptions } from '../schema/schema.ts';

/** Scratch space, which holds nothing between calls. */
const KEY_BYTES = widen(Buffer.alloc(256));

/** A field holds what its type cannot. The document is then not indexed at all. */
export class Unindexable {
  constructor(readonly reason: string) {}
}

/** Each method gives undefined if the document lacks the field. JSON's null gives no values, but is not missing. */
export interface Source {
  strings(field: Field): readonly string[] | undefined;
  numbers(field: Field): readonly number[] | undefined;
  vectors(field: Field, options: VectorOptions): readonly (readonly number[])[] | undefined;
  /** For a result or an expression. With `wantsAll`, a JSONPath gives all its matches and not only the first. */
  load(path: Path, wantsAll: boolean): Value | undefined;
}

/** Undefined if the key is gone, or of another type than the index's. */
export function openSource(db: Database, key: string, { keyType }: Schema): Source | undefined {
  const value = db.inspect(lend(key))?.value;
  if (keyType === 'HASH') return value instanceof Hash ? new HashSource(value) : undefined;
  return value instanceof JsonDocument ? new JsonSource(value) : undefined;
}

/** A key's bytes, until the next call. Making a Buffer for each would cost as much as finding the key. */
function lend(key: string): Slice {
  if (key.length > KEY_BYTES.length) return Slice.from(key);
  writeByteString(key, KEY_BYTES, 0);
  return new Slice(KEY_BYTES, 0, key.length);
}

export class HashSource implements Source {
  constructor(readonly hash: HashView) {}

  strings({ path }: Field): string[] | undefined {
    const text = this.load(path);
    return text === undefined ? undefined : [text];
  }

  numbers({ path }: Field): number[] | undefined {
    const element = this.hash.get(path.bytes);
    if (element === undefined) return undefined;
    const value = element instanceof Slice ? parseDouble(element) : Number(element);
    return [value ?? refuse(`Invalid numeric value: '${element}'`)];
  }

  vectors({ path }: Field, options: VectorOptions): number[][] | undefined {
    const element = this.hash.get(path.bytes);
    if (element === undefined) return undefined;
    const [blob, size] = [asSlice(element), blobBytes(options)];
    if (blob.length !== size) refuse(`Could not add vector with blob size ${blob.length} (expected size ${size})`);
    return [unpack(blob, options.type)];
  }

  load(path: Path): string | undefined {
    return this.hash.get(path.bytes)?.toString();
  }
}

class JsonSource implements Source {
  constructor(private readonly document: JsonDocumentView) {}

  strings({ path, type }: Field): string[] | undefined {
    return this.scalars(path, (json, isAlone) => {
      if (typeof json === 'string') return json;
      if (typeof json === 'boolean' && type === 'TAG') return String(json);
      return refuse(isAlone ? wrongType(json) : 'TEXT/TAG fields can only contain strings or nulls');
    });
  }

  numbers({ path }: Field): number[] | undefined {
    return this.scalars(path, (json, isAlone) =>
      isNumber(json)
        ? toDouble(json)
        : refuse(isAlone ? wrongType(json) : 'NUMERIC fields can only contain numeric or nulls'),
    );
  }

  vectors({ path }: Field, { type, dimension }: VectorOptions): number[][] | undefined {
    const matches = this.select(path);
    if (matches.length === 0) return undefined;
    const [first] = matches;
    const isNested = matches.length === 1 && isArray(first) && first.length > 0 && isArray(first.at(0));
    const vectors = (isNested ? itemsOf(first) : matches).filter((json) => json !== null);
    return vectors.map((json) => {
      if (!isArray(json)) return refuse(wrongType(json));
      if (json.length !== dimension) refuse(`Invalid vector length. Expected ${dimension}, got ${json.length}`);
      return itemsOf(json).map(
        (item, i) =>
          (isNumber(item) ? ELEMENT_TYPES[type].narrow(toDouble(item)) : undefined) ??
          refuse(`Invalid vector element at index ${i}`),
      );
    });
  }

  load(path: Path, wantsAll: boolean): Value | undefined {
    const matches = path.text.startsWith('$') ? this.select(path) : [];
    if (matches.length === 0) return undefined;
    return wantsAll ? new Selection(matches) : fromJson(matches[0]);
  }

  /** The matches, or the items of a lone array, without nulls. */
  private scalars<T>(path: Path, convert: (json: Json, isAlone: boolean) => T): T[] | undefined {
    const matches = this.select(path);
    if (matches.length === 0) return undefined;
    const [first] = matches;
    if (matches.length === 1 && !isArray(first)) return first === null ? [] : [convert(first, true)];
    const items = matches.length === 1 ? itemsOf(first as JsonArray) : matches;
    return items.filter((json) => json !== null).map((json) => convert(json, false));
  }

  /** A path that is malformed, or too costly for this document, matches nothing. */
  private select({ json }: Path): readonly Json[] {
    try {
      return this.document.select(json);
    } catch (error) {
      if (error instanceof ReplyError) return [];
      throw error;
    }
  }
}

/** `longitude,latitude`, or with a space between. */
export function parsePoint(text: string): Point | undefined {
  const parts = text.length > 128 ? null : /^\s*([^\s,]+)(?:\s*,\s*|\s+)(\S+)$/.exec(text);
  const [longitude, latitude] = parts === null ? [] : [numberIn(parts[1]), numberIn(parts[2])];
  return longitude === undefined || latitude === undefined ? undefined : { longitude, latitude };
}

export function geohashOf(text: string): number {
  const point = parsePoint(text) ?? refuse('Invalid geo string');
  return isOnMap(point) ? encode(point) : refuse(`Invalid geo coordinates: ${text}`);
}

function itemsOf(array: JsonArray): Json[] {
  return Array.from({ length: array.length }, (_, i) => array.at(i));
}

function wrongType(json: Json): string {
  if (typeof json === 'string')
    return 'Invalid JSON type: String type can represent only TEXT, TAG, GEO or GEOMETRY field';
  if (typeof json === 'boolean') return 'Invalid JSON type: Boolean type can be represent only TAG field';
  if (isObject(json)) return 'Invalid JSON type: Object type can represent only GEOMETRY fields';
  return 'Invalid JSON type: Numeric type can represent only NUMERIC field';
}

function refuse(reason: string): never {
  throw new Unindexable(reason);
}
