/** One index: a schema, the table of its documents, and a structure for each field. */
import type { Engine } from '../../../engine/engine.ts';
import type { Database } from '../../../store/database.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { compileExpression } from '../aggregation/expression.ts';
import { isTruthy, toNumber, type Value } from '../aggregation/values.ts';
import { type Field, Path, type Schema } from '../schema/schema.ts';
import { findLanguage } from '../text/languages.ts';
import { foldCase } from '../text/tokenizer.ts';
import { Document, DocumentTable } from './documents.ts';
import { Lexicon } from './lexicon.ts';
import { NumericIndex } from './numeric-index.ts';
import { ID_ONLY, WITH_OCCURRENCES } from './postings.ts';
import { geohashOf, openSource, type Source, Unindexable } from './sources.ts';
import { Analyzer, tagsOf } from './text-analysis.ts';
import { VectorIndex } from './vector-index.ts';

/** What the parts take on the heap, with their share of spare room and of dead entries. */
const Bytes = {
  index: 4096,
  field: 1024,
  name: 100,
  document: 330,
  occurrence: 28,
  tag: 16,
  number: 32,
  sortValue: 32,
};

/** The documents that could not be indexed, for FT.INFO. */
export class Failures {
  count = 0;
  lastReason = 'N/A';
  lastKey = 'N/A';

  note(key: string, reason: string): void {
    this.count++;
    this.lastReason = reason.slice(0, 256);
    this.lastKey = key;
  }
}

export interface FieldIndex {
  readonly failures: Failures;
  readonly tags: Lexicon | undefined;
  readonly numbers: NumericIndex | undefined;
  readonly vectors: VectorIndex | undefined;
}

/** What a document has in one field. */
interface Content {
  readonly strings?: readonly string[];
  readonly numbers?: readonly number[];
  readonly vectors?: readonly (readonly number[])[];
}

export class SearchIndex {
  readonly db: Database;
  documents = new DocumentTable();
  terms = new Lexicon(WITH_OCCURRENCES);
  /** For each INDEXMISSING field, under its name, the documents that lack it. */
  missing = new Lexicon(ID_ONLY);
  /** By the fields' positions. */
  fields: FieldIndex[] = [];
  readonly failures = new Failures();
  readonly dialectsUsed = new Set<number>();
  uses = 0;
  lastUsedAt: number;
  private readonly filter: ((source: Source, key: string) => boolean) | undefined;
  private schemaBytes = 0;
  /** Of the aliases and the synonyms. */
  private namesBytes = 0;
  private accounted = 0;

  /** Throws a ReplyError if the schema's filter is malformed. */
  constructor(
    readonly engine: Engine,
    readonly schema: Schema,
  ) {
    this.db = engine.store.databases[0];
    this.lastUsedAt = engine.clock.now();
    this.filter = compileFilter(schema);
    for (const name of [...schema.aliases, ...[...schema.synonyms].flat(2)])
      this.namesBytes += Bytes.name + name.length;
  }

  get bytes(): number {
    let bytes = this.schemaBytes + this.namesBytes + this.documents.bytes + this.terms.bytes + this.missing.bytes;
    for (const { tags, vectors } of this.fields) bytes += (tags?.bytes ?? 0) + (vectors?.bytes ?? 0);
    return bytes;
  }

  /** Takes in what the schema has gained. The documents get it when they are next indexed. */
  followSchema(): void {
    const { fields, prefixes, stopWords = [], name, filter = '' } = this.schema;
    for (const field of fields.slice(this.fields.length)) this.fields.push(this.makeFieldIndex(field));
    const paths = fields.flatMap((field) => [field.name, field.path.text]);
    const names = [name, filter, ...paths, ...prefixes, ...stopWords];
    this.schemaBytes = names.reduce(
      (sum, { length }) => sum + Bytes.name + length,
      Bytes.index + fields.length * Bytes.field,
    );
    this.account(this.bytes);
  }

  setAlias(alias: string, isOwn: boolean): void {
    if (isOwn) this.schema.aliases.add(alias);
    else this.schema.aliases.delete(alias);
    this.namesBytes += (isOwn ? 1 : -1) * (Bytes.name + alias.length);
    this.account(this.bytes);
  }

  addSynonyms(group: string, words: readonly string[]): void {
    const { synonyms } = this.schema;
    for (const word of words) {
      const groups = synonyms.get(word) ?? [];
      if (groups.includes(group)) continue;
      synonyms.set(word, [...groups, group]);
      this.namesBytes += 2 * Bytes.name + word.length + group.length;
    }
    this.account(this.bytes);
  }

  /** Forgets every document. */
  clear(): void {
    this.documents = new DocumentTable();
    this.terms = new Lexicon(WITH_OCCURRENCES);
    this.missing = new Lexicon(ID_ONLY);
    this.fields = [];
    this.followSchema();
  }

  dispose(): void {
    this.account(0);
  }

  open(key: string): Source | undefined {
    return openSource(this.db, key, this.schema);
  }

  /** Makes the index agree with what the key now holds, or that it is gone. */
  update(key: string): void {
    const old = this.documents.byKey.get(key);
    const source = this.open(key);
    if (old === undefined && source === undefined) return;
    // The new one goes in first, so the terms that both have stay in the lexicon.
    if (source !== undefined && (this.filter?.(source, key) ?? true)) this.add(old?.key ?? key, source);
    if (old !== undefined) this.remove(old);
    if (this.documents.isMostlyDead) this.renumber();
    this.account(this.bytes);
  }

  private add(key: string, source: Source): void {
    const { schema, documents } = this;
    const contents = this.readFields(key, source);
    if (contents === undefined) return;
    const document = this.describe(key, source);
    const analyzer = new Analyzer(this.engine, schema, this.terms, document);
    let isWhole = true;
    documents.add(document);
    for (let i = 0; i < contents.length; i++) {
      const [field, content] = [schema.fields[i], contents[i]];
      if (content === undefined) {
        if (field.is.INDEXMISSING) post(this.missing, field.name, document);
        continue;
      }
      if (field.is.SORTABLE && (field.type !== 'NUMERIC' || field.is.NOINDEX)) keepSortValue(document, field, content);
      if (field.textId >= 0) analyzer.add(field, content.strings as string[]);
      else isWhole &&= this.addToField(document, field, content);
    }
    document.bytes += Bytes.document + key.length + (document.payload?.length ?? 0);
    document.bytes += analyzer.occurrences * Bytes.occurrence;
    documents.tally(document, 1);
    if (isWhole) return;
    this.failures.note(key, 'The vector index is full');
    this.remove(document);
  }

  /** All are read before any is indexed, so a document that fails leaves no trace. */
  private readFields(key: string, source: Source): (Content | undefined)[] | undefined {
    const contents: (Content | undefined)[] = [];
    try {
      for (const field of this.schema.fields) contents.push(readField(source, field));
      return contents;
    } catch (error) {
      if (!(error instanceof Unindexable)) throw error;
      this.failures.note(key, error.reason);
      this.fields[contents.length].failures.note(key, error.reason);
      return undefined;
    }
  }

  private describe(key: string, source: Source): Document {
    const { language, score, languageField, scoreField, payloadField } = this.schema;
    const ownLanguage = languageField && source.load(languageField, false);
    const payload = payloadField && source.load(payloadField, false);
    return new Document(
      key,
      (typeof ownLanguage === 'string' && findLanguage(ownLanguage)) || language,
      Math.fround((scoreField && toNumber(source.load(scoreField, false))) ?? score),
      typeof payload === 'string' ? payload : undefined,
    );
  }

  private addToField(document: Document, field: Field, content: Content): boolean {
    const { tags, numbers, vectors } = this.fields[field.position];
    if (tags !== undefined) {
      for (const text of content.strings as string[]) for (const tag of tagsOf(field, text)) post(tags, tag, document);
    } else if (numbers !== undefined && content.numbers?.length) {
      numbers.add(document.id, content.numbers);
      document.bytes += content.numbers.length * Bytes.number;
    } else if (vectors !== undefined && content.vectors?.length) {
      return vectors.add(document, content.vectors);
    }
    return true;
  }

  private remove(document: Document): void {
    const { documents } = this;
    documents.remove(document);
    for (const list of document.lists) list.release(documents.survivors);
    for (const { numbers, vectors } of this.fields) {
      numbers?.remove(document.id);
      vectors?.remove(document);
    }
  }

  private renumber(): void {
    const newIdOf = this.documents.renumber();
    this.terms.renumber(newIdOf);
    this.missing.renumber(newIdOf);
    for (const { tags, numbers } of this.fields) {
      tags?.renumber(newIdOf);
      numbers?.renumber(newIdOf, this.documents.maxId);
    }
  }

  private makeFieldIndex({ type, is, vector }: Field): FieldIndex {
    const kind = is.NOINDEX ? undefined : type;
    const tags = kind === 'TAG' ? new Lexicon(ID_ONLY) : undefined;
    if (is.WITHSUFFIXTRIE) (kind === 'TEXT' ? this.terms : tags)?.indexSuffixes();
    return {
      failures: new Failures(),
      tags,
      numbers: kind === 'NUMERIC' || kind === 'GEO' ? new NumericIndex(this.documents.survivors) : undefined,
      vectors: vector && new VectorIndex(vector, this.engine.random),
    };
  }

  private account(bytes: number): void {
    this.engine.store.arena.account(bytes - this.accounted);
    this.accounted = bytes;
  }
}

function readField(source: Source, field: Field): Content | undefined {
  if (field.vector !== undefined) {
    const vectors = source.vectors(field, field.vector);
    return vectors && { vectors };
  }
  if (field.type === 'NUMERIC') {
    const numbers = source.numbers(field);
    return numbers && { numbers };
  }
  const strings = source.strings(field);
  return strings && (field.type === 'GEO' ? { strings, numbers: strings.map(geohashOf) } : { strings });
}

function post(lexicon: Lexicon, term: string, document: Document): void {
  const list = lexicon.open(term);
  if (!list.add(document.id)) return;
  document.lists.push(list);
  document.bytes += Bytes.tag;
}

/** Numbers are in their index's column already. Text sorts without regard to case, unless the field is UNF, "un-normalized form". */
function keepSortValue(document: Document, { sortId, is }: Field, { strings, numbers }: Content): void {
  const first = (strings ?? numbers)?.[0];
  if (first === undefined) return;
  document.sortValues ??= new Array<Value>(sortId + 1);
  document.sortValues[sortId] = typeof first === 'string' && !is.UNF ? foldCase(first) : first;
  document.bytes += Bytes.sortValue + (typeof first === 'string' ? first.length : 0);
}

/** A key for which the filter fails, as when it lacks a field that the filter reads, is left out. */
function compileFilter(schema: Schema): SearchIndex['filter'] {
  if (schema.filter === undefined) return undefined;
  const evaluate = compileExpression<{ source: Source; key: string }>(schema.filter, {
    reader(name) {
      if (name === '__key') return ({ key }) => key;
      const unlisted = new Path(name);
      return ({ source }) => source.load(schema.field(name)?.path ?? unlisted, false);
    },
    matchedTerms: () => [],
  });
  return (source, key) => {
    try {
      return isTruthy(evaluate({ source, key }));
    } catch (error) {
      if (error instanceof ReplyError) return false;
      throw error;
    }
  };
}
