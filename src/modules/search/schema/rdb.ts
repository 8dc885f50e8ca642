/**
 * A schema as RediSearch keeps it in an RDB file. Most strings there end with C's zero byte.
 *
 * It is written in version 24, which every Redis 8 reads. The versions that changed what is read here:
 *
 *     18 a field's path     20 a vector's size     22 HNSW inside a tiered index     24 INDEXALL
 *     19 vector fields      21 several vectors     23 GEOSHAPE's coordinates         25 SVS, epsilon, no capacities
 */
import { check } from '../../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../../rdb/module-format.ts';
import { isSingular } from '../../json/path/syntax.ts';
import { LANGUAGES } from '../text/languages.ts';
import { blobBytes, ELEMENT_TYPE_NAMES } from './element-types.ts';
import {
  defaultVectorOptions,
  Field,
  type FieldFlag,
  type FieldType,
  MAX_DIMENSION,
  MAX_FIELDS,
  MAX_M,
  MAX_TEXT_FIELDS,
  Path,
  Schema,
  type VectorOptions,
} from './schema.ts';

export const VERSION = { oldest: 17, written: 24, newest: 26 } as const;

const IndexBit = {
  offsets: 0x1,
  fieldMasks: 0x2,
  ownStopWords: 0x8,
  frequencies: 0x10,
  byteOffsets: 0x40,
  wide: 0x80,
  synonyms: 0x100,
  temporary: 0x200,
  phonetic: 0x400,
  skipsScan: 0x1000,
  fieldAliases: 0x4000,
  vectors: 0x8000,
  skipsEmpty: 0x80000,
} as const;
const TYPE_BITS: Readonly<Record<FieldType, number>> = { TEXT: 0x1, NUMERIC: 0x2, GEO: 0x4, TAG: 0x8, VECTOR: 0x10 };
const GEOSHAPE = 0x20;
const FLAG_BITS: readonly (readonly [FieldFlag, number])[] = [
  ['SORTABLE', 0x1],
  ['NOSTEM', 0x2],
  ['NOINDEX', 0x4],
  ['PHONETIC', 0x8],
  ['UNF', 0x20],
  ['WITHSUFFIXTRIE', 0x40],
  ['INDEXEMPTY', 0x100],
  ['INDEXMISSING', 0x200],
];
const TagBit = { caseSensitive: 0x1, usual: 0x6 } as const;
const Algorithm = { flat: 0, hnsw: 1, tiered: 2, svs: 3 } as const;
const METRICS = ['L2', 'IP', 'COSINE'] as const;
const NO_TEXT_ID = 0xffff;
const BLOCK_SIZE = 1024;
const SVS_INTEGERS = 10;

export function writeText(writer: ModuleWriter, text: string): void {
  writer.string(`${text}\0`);
}

export function readText(reader: ModuleReader): string {
  return reader.string().toString().slice(0, -1);
}

/** A count, and that many items. A false count ends with the input, since each item reads some of it. */
export function readMany<T>(reader: ModuleReader, readItem: () => T): T[] {
  const items: T[] = [];
  for (let left = reader.unsigned(); left > 0; left--) items.push(readItem());
  return items;
}

function writeTexts(writer: ModuleWriter, texts: readonly string[]): void {
  writer.unsigned(texts.length);
  for (const text of texts) writeText(writer, text);
}

function writeOptional(writer: ModuleWriter, text: string | undefined): void {
  writeTexts(writer, text === undefined ? [] : [text]);
}

function readOptional(reader: ModuleReader): string | undefined {
  return reader.unsigned() === 0 ? undefined : readText(reader);
}

export function saveSchema(writer: ModuleWriter, schema: Schema): void {
  const { fields, stopWords, synonyms } = schema;
  writeText(writer, schema.name);
  writer.unsigned(indexBits(schema));
  writer.unsigned(fields.length);
  for (const field of fields) saveField(writer, field, schema);
  writeText(writer, schema.keyType);
  writeTexts(writer, schema.prefixes);
  writeOptional(writer, schema.filter);
  for (const path of [schema.languageField, schema.scoreField, schema.payloadField]) writeOptional(writer, path?.text);
  writer.double(schema.score);
  writer.unsigned(LANGUAGES.indexOf(schema.language));
  writer.unsigned(Number(schema.indexesAll));
  if (stopWords !== undefined) writer.unsigned(stopWords.size);
  for (const word of stopWords ?? []) writer.string(word);
  if (synonyms.size > 0) writer.unsigned(synonyms.size);
  for (const [word, groups] of synonyms) {
    writeText(writer, word);
    writeTexts(writer, groups);
  }
  writer.signed(schema.idleLimitMs ?? -1000);
  writeTexts(writer, [...schema.aliases]);
}

function indexBits({ is, fields, stopWords, synonyms, idleLimitMs }: Schema): number {
  const has: Record<keyof typeof IndexBit, boolean> = {
    offsets: !is.NOOFFSETS,
    fieldMasks: !is.NOFIELDS,
    ownStopWords: stopWords !== undefined,
    frequencies: !is.NOFREQS,
    byteOffsets: !is.NOHL,
    wide: is.MAXTEXTFIELDS,
    synonyms: synonyms.size > 0,
    temporary: idleLimitMs !== undefined,
    phonetic: fields.some((field) => field.is.PHONETIC),
    skipsScan: is.SKIPINITIALSCAN,
    fieldAliases: fields.some(({ name, path }) => name !== path.text),
    vectors: fields.some(({ type }) => type === 'VECTOR'),
    skipsEmpty: fields.some(({ type, is }) => (type === 'TEXT' || type === 'TAG') && !is.INDEXEMPTY),
  };
  return Object.entries(IndexBit).reduce((bits, [name, bit]) => (has[name as keyof typeof has] ? bits | bit : bits), 0);
}

function saveField(writer: ModuleWriter, field: Field, { keyType }: Schema): void {
  const { name, path, type, is, vector } = field;
  writeText(writer, name);
  writeOptional(writer, path.text === name ? undefined : path.text);
  writer.unsigned(TYPE_BITS[type]);
  writer.unsigned(FLAG_BITS.reduce((bits, [flag, bit]) => (is[flag] ? bits | bit : bits), 0));
  writer.signed(field.sortId);
  if (type === 'TEXT') {
    writer.unsigned(field.textId & NO_TEXT_ID);
    writer.double(field.weight);
  } else if (type === 'TAG') {
    writer.unsigned(TagBit.usual | (is.CASESENSITIVE ? TagBit.caseSensitive : 0));
    writer.string(field.separator || '\0');
  } else if (vector !== undefined) {
    const isMulti = keyType === 'JSON' && !path.json.steps.every(isSingular);
    const shape = [ELEMENT_TYPE_NAMES.indexOf(vector.type), vector.dimension, METRICS.indexOf(vector.metric)];
    const common = [...shape, Number(isMulti), BLOCK_SIZE];
    const numbers =
      vector.algorithm === 'FLAT'
        ? [Algorithm.flat, ...common, BLOCK_SIZE]
        : [Algorithm.tiered, Algorithm.hnsw, 0, ...common, vector.m, vector.efConstruction, vector.efRuntime];
    for (const number of [blobBytes(vector), ...numbers]) writer.unsigned(number);
  }
}

/** `lacking` names what the index uses and resplica does not have. */
export function loadSchema(reader: ModuleReader): { schema: Schema; lacking: string | undefined } {
  const schema = new Schema(readText(reader));
  const bits = reader.unsigned();
  const has = (name: keyof typeof IndexBit): boolean => (bits & IndexBit[name]) !== 0;
  Object.assign(schema.is, {
    NOOFFSETS: !has('offsets'),
    NOFIELDS: !has('fieldMasks'),
    NOFREQS: !has('frequencies'),
    NOHL: !has('byteOffsets'),
    MAXTEXTFIELDS: has('wide'),
    SKIPINITIALSCAN: has('skipsScan'),
  });
  let lacking: string | undefined;
  for (const field of readMany(reader, () => loadField(reader))) {
    if (typeof field === 'string') lacking = field;
    else schema.add(field);
  }
  check(
    schema.fields.length <= MAX_FIELDS && schema.textFields.length <= MAX_TEXT_FIELDS,
    'an index has too many fields',
  );
  loadRule(reader, schema);
  if (has('ownStopWords')) schema.stopWords = new Set(readMany(reader, () => reader.string().toString()));
  const readTexts = (): string[] => readMany(reader, () => readText(reader));
  if (has('synonyms')) readMany(reader, () => schema.synonyms.set(readText(reader), readTexts()));
  const idleLimitMs = Number(reader.signed());
  if (has('temporary')) schema.idleLimitMs = Math.max(idleLimitMs, 0);
  for (const alias of readTexts()) schema.aliases.add(alias);
  if (!schema.language.isSupported) lacking = `LANGUAGE ${schema.language.name}`;
  return { schema, lacking };
}

function loadRule(reader: ModuleReader, schema: Schema): void {
  const keyType = readText(reader);
  check(keyType === 'HASH' || keyType === 'JSON', 'an index is on an unknown type');
  schema.keyType = keyType as Schema['keyType'];
  schema.prefixes = readMany(reader, () => readText(reader));
  schema.filter = readOptional(reader);
  for (const name of ['languageField', 'scoreField', 'payloadField'] as const) {
    const path = readOptional(reader);
    if (path !== undefined) schema[name] = new Path(path);
  }
  schema.score = reader.double();
  schema.language = known(LANGUAGES[reader.unsigned()], 'language');
  if (reader.version >= 24) schema.indexesAll = reader.unsigned() !== 0;
}

function loadField(reader: ModuleReader): Field | string {
  const name = readText(reader);
  const path = (reader.version >= 18 ? readOptional(reader) : undefined) ?? name;
  const [typeBits, flagBits] = [reader.unsigned(), reader.unsigned(), reader.signed()];
  if (typeBits === GEOSHAPE) {
    if (reader.version >= 23) reader.unsigned();
    return 'GEOSHAPE';
  }
  const [type] = known(
    Object.entries(TYPE_BITS).find(([, bit]) => bit === typeBits),
    'type of field',
  );
  const field = new Field(name, new Path(path), type as FieldType);
  for (const [flag, bit] of FLAG_BITS) field.is[flag] = (flagBits & bit) !== 0;
  if (type === 'TEXT') {
    reader.unsigned64();
    field.weight = reader.double();
  } else if (type === 'TAG') {
    field.is.CASESENSITIVE = (reader.unsigned() & TagBit.caseSensitive) !== 0;
    field.separator = reader.string().toString().slice(0, 1).replace('\0', '');
  } else if (type === 'VECTOR') {
    field.vector = loadVectorOptions(reader);
    if (field.vector === undefined) return 'SVS-VAMANA';
  }
  return field;
}

function loadVectorOptions(reader: ModuleReader): VectorOptions | undefined {
  const { version } = reader;
  const skip = (count: number): void => {
    for (let i = 0; i < count; i++) reader.unsigned64();
  };
  if (version >= 20) skip(1);
  const outer = reader.unsigned();
  const algorithm = outer === Algorithm.tiered ? reader.unsigned() : outer;
  if (algorithm === Algorithm.svs) {
    skip(SVS_INTEGERS);
    reader.double();
    return undefined;
  }
  if (outer === Algorithm.tiered) skip(1);
  const options = defaultVectorOptions(known((['FLAT', 'HNSW'] as const)[algorithm], 'vector algorithm'));
  options.type = known(ELEMENT_TYPE_NAMES[reader.unsigned()], 'type of vector');
  options.dimension = reader.unsigned();
  options.metric = known(METRICS[reader.unsigned()], 'metric');
  if (version >= 21) skip(1);
  if (version < 25) skip(algorithm === Algorithm.flat ? 2 : 1);
  if (algorithm === Algorithm.hnsw) {
    for (const name of ['m', 'efConstruction', 'efRuntime'] as const) options[name] = Math.max(reader.unsigned(), 1);
    if (version >= 25) options.epsilon = reader.double() || options.epsilon;
  }
  check(
    options.dimension >= 1 && options.dimension <= MAX_DIMENSION && options.m <= MAX_M,
    'a vector field is too large',
  );
  return options;
}

function known<T>(value: T | undefined, what: string): T {
  check(value !== undefined, `an index has an unknown ${what}`);
  return value as T;
}
