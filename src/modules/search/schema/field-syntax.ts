/** The fields of FT.CREATE and FT.ALTER: reading them from a command's words, and writing them back. */
import type { Args } from '../../../engine/args.ts';
import type { Word } from '../../../util/bytes/slice.ts';
import { formatDouble } from '../../../util/numbers/double.ts';
import { readChoice, readInteger, readNumber, readWord } from '../arguments.ts';
import { badArguments, badQuery, notSupported, searchError } from '../errors.ts';
import { ELEMENT_TYPE_NAMES } from './element-types.ts';
import {
  defaultVectorOptions,
  Field,
  type FieldFlag,
  type FieldType,
  MAX_DIMENSION,
  MAX_FIELDS,
  MAX_M,
  MAX_TEXT_FIELDS,
  NARROW_TEXT_FIELDS,
  Path,
  type Schema,
  type VectorOptions,
} from './schema.ts';

/** What may follow each type, before SORTABLE and NOINDEX. */
const TYPE_FLAGS: Readonly<Record<FieldType, readonly FieldFlag[]>> = {
  TEXT: ['NOSTEM', 'WITHSUFFIXTRIE', 'INDEXEMPTY', 'INDEXMISSING'],
  TAG: ['CASESENSITIVE', 'WITHSUFFIXTRIE', 'INDEXEMPTY', 'INDEXMISSING'],
  NUMERIC: ['INDEXMISSING'],
  GEO: ['INDEXMISSING'],
  VECTOR: ['INDEXMISSING'],
};
const TYPES = Object.keys(TYPE_FLAGS) as FieldType[];
const MANDATORY = ['TYPE', 'DIM', 'DISTANCE_METRIC'] as const;
const VECTOR_OPTIONS = {
  FLAT: [...MANDATORY, 'INITIAL_CAP', 'BLOCK_SIZE'],
  HNSW: [...MANDATORY, 'INITIAL_CAP', 'M', 'EF_CONSTRUCTION', 'EF_RUNTIME', 'EPSILON'],
} as const;
const BAD_MATCHER = badQuery(
  'Matcher Format: <2 chars algorithm>:<2 chars language>. Support algorithms: double metaphone (dm). Supported languages: English (en), French (fr), Portuguese (pt) and Spanish (es)',
);

/** Reads the rest of the words as fields that the schema has room for. The schema stays as it is. */
export function readFields(args: Args, schema: Schema): Field[] {
  if (args.isDone) throw badArguments('Fields arguments are missing');
  const fields = new Map<string, Field>();
  let textCount = schema.textFields.length;
  const isNarrow = schema.fields.length > 0 && !schema.is.MAXTEXTFIELDS && !schema.is.NOFIELDS;
  while (!args.isDone) {
    if (schema.fields.length + fields.size === MAX_FIELDS) {
      throw searchError('LIMIT_OVER', `Schema is limited to ${MAX_FIELDS} fields`);
    }
    const path = args.next().toString();
    const name = args.accept('AS') ? operandOf('AS', args) : path;
    if (fields.has(name) || schema.field(name)) throw badQuery(`Duplicate field in schema - ${name}`);
    const field = readField(args, name, new Path(path), schema);
    fields.set(name, field);
    if (!field.isSearchableText) continue;
    if (++textCount > MAX_TEXT_FIELDS)
      throw searchError('LIMIT_OVER', `Schema is limited to ${MAX_TEXT_FIELDS} TEXT fields`);
    if (isNarrow && textCount > NARROW_TEXT_FIELDS) {
      throw searchError(
        'LIMIT_OVER',
        'Cannot add more fields. Declare index with wide fields to allow adding unlimited fields',
      );
    }
  }
  return [...fields.values()];
}

function readField(args: Args, name: string, path: Path, schema: Schema): Field {
  if (args.isDone) throw badArguments(`Field \`${name}\` does not have a type`);
  if (args.accept('GEOSHAPE')) throw notSupported('GEOSHAPE');
  const field = new Field(name, path, args.keyword(TYPES, badArguments(`Invalid field type for field \`${name}\``)));
  const { is, type } = field;
  const isJson = schema.keyType === 'JSON';
  if (type === 'TAG' && !isJson) field.separator = ',';
  if (type === 'VECTOR') field.vector = readVectorOptions(args);
  while (readTypeOption(args, field));
  while (type !== 'VECTOR') {
    const flag = args.oneOf(['SORTABLE', 'NOINDEX']);
    if (flag === undefined) break;
    is[flag] = true;
    if (flag === 'SORTABLE') is.UNF = args.accept('UNF') || isJson || type === 'NUMERIC' || is.CASESENSITIVE;
  }
  if (is.NOINDEX && is.INDEXMISSING) {
    throw badArguments(`'Field cannot be defined with both \`NOINDEX\` and \`INDEXMISSING\` \`${name}\` '`);
  }
  if (isJson && path.json.error !== undefined) {
    throw searchError('PATH_BAD', `Invalid JSONPath '${path.text}' in attribute '${name}' in index '${schema.name}'`);
  }
  return field;
}

function readTypeOption(args: Args, field: Field): boolean {
  const flag = args.oneOf(TYPE_FLAGS[field.type]);
  if (flag !== undefined) {
    field.is[flag] = true;
  } else if (field.type === 'TEXT' && args.accept('WEIGHT')) {
    field.weight = readNumber(args, 'weight');
  } else if (field.type === 'TEXT' && args.accept('PHONETIC')) {
    if (!/^dm:(en|fr|pt|es)$/.test(operandOf('PHONETIC', args))) throw BAD_MATCHER;
    field.is.PHONETIC = true;
  } else if (field.type === 'TAG' && args.accept('SEPARATOR')) {
    field.separator = operandOf('SEPARATOR', args);
    if (field.separator.length !== 1) {
      throw badArguments(`Tag separator must be a single character. Got \`${field.separator}\``);
    }
  } else return false;
  return true;
}

function readVectorOptions(args: Args): VectorOptions {
  if (args.accept('SVS-VAMANA')) throw notSupported('SVS-VAMANA');
  const algorithm = readChoice(args, 'vector similarity algorithm', ['FLAT', 'HNSW']);
  const options = defaultVectorOptions(algorithm);
  const count = readInteger(args, 'vector similarity number of parameters');
  if (count % 2 !== 0) {
    throw badArguments(`Bad number of arguments for vector similarity index: got ${count} but expected even number`);
  }
  const given = new Set<string>();
  for (let read = 0; read < count; read += 2) {
    if (args.isDone) throw badArguments(`Expected ${count} parameters but got ${read}`);
    const option = args.oneOf(VECTOR_OPTIONS[algorithm]);
    if (option === undefined) throw badArguments(`Bad arguments for algorithm ${algorithm}: ${args.next()}`);
    const name = `vector similarity ${algorithm} index \`${option}\``;
    given.add(option);
    if (option === 'TYPE') options.type = readChoice(args, name, ELEMENT_TYPE_NAMES);
    else if (option === 'DIM') options.dimension = readInteger(args, name, 1, MAX_DIMENSION);
    else if (option === 'DISTANCE_METRIC') options.metric = readChoice(args, name, ['L2', 'IP', 'COSINE']);
    else if (option === 'M') options.m = readInteger(args, name, 1, MAX_M);
    else if (option === 'EF_CONSTRUCTION') options.efConstruction = readInteger(args, name, 1);
    else if (option === 'EF_RUNTIME') options.efRuntime = readInteger(args, name, 1);
    else if (option === 'EPSILON') options.epsilon = readNumber(args, name, 0);
    // Redis 8.8 too only checks INITIAL_CAP and BLOCK_SIZE, which it has deprecated.
    else readInteger(args, name);
  }
  const absent = MANDATORY.find((option) => !given.has(option));
  if (absent === undefined) return options;
  throw badArguments(
    `Missing mandatory parameter: cannot create ${algorithm} index without specifying ${absent} argument`,
  );
}

function operandOf(option: string, args: Args): string {
  if (args.isDone) throw badArguments(`${option} requires an argument`);
  return readWord(args, option);
}

export function wordsOfField({ name, path, type, is, weight, separator, vector }: Field): Word[] {
  const words: Word[] = [path.text, 'AS', name, type];
  if (vector !== undefined) words.push(...wordsOfVector(vector));
  if (type === 'TEXT') words.push('WEIGHT', formatDouble(weight));
  if (is.PHONETIC) words.push('PHONETIC', 'dm:en');
  if (separator !== '') words.push('SEPARATOR', separator);
  const closing: readonly FieldFlag[] = ['SORTABLE', 'UNF', 'NOINDEX'];
  return [...words, ...[...TYPE_FLAGS[type], ...closing].filter((flag) => is[flag])];
}

function wordsOfVector({ algorithm, type, dimension, metric, ...graph }: VectorOptions): Word[] {
  const words: Word[] = ['TYPE', type, 'DIM', dimension, 'DISTANCE_METRIC', metric];
  if (algorithm === 'HNSW') {
    words.push('M', graph.m, 'EF_CONSTRUCTION', graph.efConstruction, 'EF_RUNTIME', graph.efRuntime);
    words.push('EPSILON', formatDouble(graph.epsilon));
  }
  return [algorithm, words.length, ...words];
}
