/**
 * What flows through the pipeline: rows with named columns. A row begins as little more than a document's id, and a
 * column is a function that reads its value. So nothing is loaded from a key until a step or the reply asks for it, and
 * of a million matches only the ten that are shown are ever opened.
 */
import { searchError } from '../errors.ts';
import type { Document } from '../indexes/documents.ts';
import type { SearchIndex } from '../indexes/search-index.ts';
import type { Source } from '../indexes/sources.ts';
import type { DocumentIterator } from '../iterators/iterator.ts';
import { type Field, Path, type Schema } from '../schema/schema.ts';
import { Selection, toNumber, type Value } from './values.ts';

/** A step is lent its rows: the same object comes again with the next document. One that keeps a row copies it. */
export class Row {
  /** 0 for a group. */
  id = 0;
  score = 0;
  /** The query's iterator, for as long as that stands on this document. */
  match: DocumentIterator | undefined = undefined;
  private opened: Source | undefined = undefined;
  private openedId = 0;

  constructor(
    readonly index: SearchIndex,
    /** What steps have computed, by slot. */
    readonly values: (Value | undefined)[] = [],
  ) {}

  get document(): Document {
    return this.index.documents.byId[this.id] as Document;
  }

  get source(): Source | undefined {
    if (this.openedId !== this.id) this.opened = this.index.open(this.document.key);
    this.openedId = this.id;
    return this.opened;
  }

  copy(): Row {
    const copy = new Row(this.index, this.values.slice());
    copy.id = this.id;
    copy.score = this.score;
    return copy;
  }
}

export interface Reader {
  (row: Row): Value | undefined;
  /** Of a column that holds only numbers: the same, with NaN for none. */
  readonly asNumber?: (row: Row) => number;
}

export interface Column {
  readonly name: string;
  readonly read: Reader;
  /** It is read from the document or the index, and not computed. */
  readonly isStored: boolean;
  /** Only a step needs it, and the reply leaves it out. */
  readonly isHidden?: boolean;
}

/** The columns of the rows at one point of the pipeline, in the order of the reply. */
export class Layout {
  readonly columns = new Map<string, Column>();
  /** After LOAD *, every field of the document is a column. */
  loadsAll = false;
  private slots = 0;

  constructor(
    /** Undefined after GROUPBY, whose rows are no documents. */
    readonly schema: Schema | undefined,
    /** Whether a JSONPath gives all its matches. */
    readonly wantsAll: boolean,
  ) {}

  /** Adds or replaces a computed column, and returns its slot. A new slot keeps what earlier steps read unchanged. */
  compute(name: string): number {
    const slot = this.slots++;
    this.columns.set(name, { name, read: (row) => row.values[slot], isStored: false });
    return slot;
  }

  /** As `compute`, but the name must be new. */
  declare(name: string): number {
    if (this.columns.has(name)) throw searchError('FIELD_DUP', `Property \`${name}\` specified more than once`);
    return this.compute(name);
  }

  /** Makes a column of what the document has: a field of the schema by its name, or else what a path leads to. */
  load(name: string, path: string = name, isHidden = false): Column {
    const known = this.columns.get(name);
    if (known?.isStored === false) return known;
    const field = this.schema?.field(path);
    const column = { name, read: field ? this.fieldReader(field) : this.pathReader(path), isStored: true, isHidden };
    this.columns.set(name, column);
    return column;
  }

  /** A column that is there without loading. */
  find(name: string, isHidden = false): Column | undefined {
    const known = this.columns.get(name);
    if (known !== undefined) return known;
    const field = this.schema?.field(name);
    // As in Redis, LOAD * gives a hash's fields as the strings that they are, whatever the schema says.
    const isLoaded = this.loadsAll && this.schema?.keyType === 'HASH';
    const read = isLoaded ? this.pathReader(field?.path.text ?? name) : field?.is.SORTABLE && sortValueReader(field);
    if (!read) return undefined;
    const column = { name, read, isStored: true, isHidden };
    this.columns.set(name, column);
    return column;
  }

  /** As `find`, but a field of the schema is loaded if need be. */
  findOrLoad(name: string, isHidden = false): Column | undefined {
    return this.find(name, isHidden) ?? (this.schema?.field(name) && this.load(name, name, isHidden));
  }

  private fieldReader(field: Field): Reader {
    const { path, type, is } = field;
    const { wantsAll } = this;
    if (type === 'NUMERIC' && this.schema?.keyType === 'HASH') {
      return is.NOINDEX ? (row) => toNumber(row.source?.load(path, false)) : numberReader(field);
    }
    const load: Reader = (row) => row.source?.load(path, wantsAll);
    if (!wantsAll || !is.SORTABLE) return load;
    // Redis answers for a SORTABLE field from the index, so one value comes bare and not in an array.
    const readSorted = sortValueReader(field);
    return (row) => {
      const value = load(row);
      return value instanceof Selection && value.isScalar ? readSorted(row) : value;
    };
  }

  private pathReader(text: string): Reader {
    if (text === '__key') return (row) => row.document.key;
    const path = new Path(text);
    return (row) => row.source?.load(path, this.wantsAll);
  }
}

function sortValueReader(field: Field): Reader {
  const { type, is, sortId } = field;
  return type === 'NUMERIC' && !is.NOINDEX ? numberReader(field) : (row) => row.document.sortValues?.[sortId];
}

/** The numeric index has the values in a column, whether the field is SORTABLE or not. */
function numberReader({ position }: Field): Reader {
  const asNumber = ({ index, id }: Row): number => {
    const { numbers } = index.fields[position];
    return numbers === undefined ? Number.NaN : numbers.valueOf(id);
  };
  const read = (row: Row): number | undefined => {
    const value = asNumber(row);
    return Number.isNaN(value) ? undefined : value;
  };
  read.asNumber = asNumber;
  return read;
}
