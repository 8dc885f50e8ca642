/**
 * An index's definition: which keys are its *documents*, and which of their *fields* it indexes, as what. This is all
 * that is saved of an index. The rest is made again from the keys. Names and paths are byte strings.
 */
import { Slice } from '../../../util/bytes/slice.ts';
import { compilePath } from '../../json/path/compiler.ts';
import type { JsonPath } from '../../json/path/syntax.ts';
import type { Metric } from '../../vector-sets/graph/float-space.ts';
import { ENGLISH, type Language } from '../text/languages.ts';
import type { ElementTypeName } from './element-types.ts';

export const MAX_FIELDS = 1024;
export const MAX_TEXT_FIELDS = 128;
/** Without MAXTEXTFIELDS, FT.ALTER stops at this many. */
export const NARROW_TEXT_FIELDS = 32;
export const MAX_DIMENSION = 32_768;
export const MAX_M = 4096;

export type FieldType = 'TEXT' | 'NUMERIC' | 'GEO' | 'TAG' | 'VECTOR';

/** In the order in which FT.INFO lists them. It leaves out PHONETIC. */
export const FIELD_FLAGS = [
  ...['CASESENSITIVE', 'SORTABLE', 'UNF', 'NOSTEM', 'NOINDEX', 'WITHSUFFIXTRIE', 'INDEXEMPTY', 'INDEXMISSING'],
  'PHONETIC',
] as const;
export type FieldFlag = (typeof FIELD_FLAGS)[number];

export const INDEX_FLAGS = ['NOFREQS', 'NOFIELDS', 'NOOFFSETS', 'NOHL', 'MAXTEXTFIELDS', 'SKIPINITIALSCAN'] as const;
export type IndexFlag = (typeof INDEX_FLAGS)[number];

/** Where a value is in a document: the name of a hash's field, or a JSONPath. */
export class Path {
  readonly bytes: Slice;
  private compiled: JsonPath | undefined = undefined;

  constructor(readonly text: string) {
    this.bytes = Slice.from(text);
  }

  get json(): JsonPath {
    this.compiled ??= compilePath(this.text);
    return this.compiled;
  }
}

export interface VectorOptions {
  readonly algorithm: 'FLAT' | 'HNSW';
  type: ElementTypeName;
  dimension: number;
  metric: Metric;
  m: number;
  efConstruction: number;
  efRuntime: number;
  epsilon: number;
}

export function defaultVectorOptions(algorithm: VectorOptions['algorithm']): VectorOptions {
  const graph = { m: 16, efConstruction: 200, efRuntime: 10, epsilon: 0.01 };
  return { algorithm, type: 'FLOAT32', dimension: 1, metric: 'L2', ...graph };
}

export class Field {
  readonly is = Object.fromEntries(FIELD_FLAGS.map((flag) => [flag, false])) as Record<FieldFlag, boolean>;
  /** How many times a word counts in this TEXT field. */
  weight = 1;
  /** What parts the tags of a TAG field. With none, the whole value is one tag. */
  separator = '';
  vector: VectorOptions | undefined = undefined;
  /** Its place among the schema's fields, among the searchable TEXT fields, and among the SORTABLE ones. */
  position = -1;
  textId = -1;
  sortId = -1;

  constructor(
    readonly name: string,
    readonly path: Path,
    readonly type: FieldType,
  ) {}

  get isSearchableText(): boolean {
    return this.type === 'TEXT' && !this.is.NOINDEX;
  }
}

export class Schema {
  readonly is = Object.fromEntries(INDEX_FLAGS.map((flag) => [flag, false])) as Record<IndexFlag, boolean>;
  keyType: 'HASH' | 'JSON' = 'HASH';
  prefixes: readonly string[] = [''];
  /** An expression that a key must satisfy too. */
  filter: string | undefined = undefined;
  language: Language = ENGLISH;
  /** What a document's relevance is multiplied by. */
  score = 1;
  languageField: Path | undefined = undefined;
  scoreField: Path | undefined = undefined;
  payloadField: Path | undefined = undefined;
  /** In Redis this adds a list of all documents, which an index here always has. */
  indexesAll = false;
  /** A TEMPORARY index is dropped, with its documents, when it was not used for this long. */
  idleLimitMs: number | undefined = undefined;
  /** In place of the default ones. */
  stopWords: ReadonlySet<string> | undefined = undefined;
  /** The groups that each word is in. */
  readonly synonyms = new Map<string, string[]>();
  readonly aliases = new Set<string>();
  readonly fields: Field[] = [];
  readonly textFields: Field[] = [];
  private readonly byName = new Map<string, Field>();
  private sortableCount = 0;

  constructor(readonly name: string) {}

  field(name: string): Field | undefined {
    return this.byName.get(name);
  }

  add(field: Field): void {
    field.position = this.fields.push(field) - 1;
    if (field.isSearchableText) field.textId = this.textFields.push(field) - 1;
    if (field.is.SORTABLE) field.sortId = this.sortableCount++;
    if (field.textId >= NARROW_TEXT_FIELDS) this.is.MAXTEXTFIELDS = true;
    this.byName.set(field.name, field);
  }

  covers(key: string): boolean {
    for (const prefix of this.prefixes) if (key.startsWith(prefix)) return true;
    return false;
  }

  get hasControlFields(): boolean {
    return (this.languageField ?? this.scoreField ?? this.payloadField) !== undefined;
  }

  /** Whether the field steers the indexing of its document, and so is left out of results. */
  isControlField(name: string): boolean {
    return name === this.languageField?.text || name === this.scoreField?.text || name === this.payloadField?.text;
  }
}
