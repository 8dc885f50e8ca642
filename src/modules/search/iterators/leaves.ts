/** The iterators that read an index. */
import type { NumericIndex, Range } from '../indexes/numeric-index.ts';
import { ID_ONLY, type PostingList } from '../indexes/postings.ts';
import type { Schema } from '../schema/schema.ts';
import { DocumentIterator, END, gallop, type Hit, plainHit } from './iterator.ts';

const ANYTHING = plainHit('anything', 1);
const IN_RANGE = plainHit('filter', 1);
/** A range with more than one in this many documents is found by reading the column, which needs no sorting. */
const DENSE = 12;

/** The documents with a word or a tag. `fields` says, by text id, where a word must stand. */
export class TermIterator extends DocumentIterator implements Hit {
  readonly kind = 'term';
  private at = 0;

  constructor(
    private readonly list: PostingList,
    private readonly schema: Schema,
    private readonly fields: readonly boolean[] | undefined,
  ) {
    super(list.size);
  }

  get term(): string {
    return this.list.term;
  }

  get frequency(): number {
    return this.schema.is.NOFREQS ? 1 : this.list.frequency(this.at);
  }

  get documentFrequency(): number {
    return this.list.size;
  }

  override hit(): Hit {
    return this;
  }

  override positions(): readonly number[] {
    return this.list.stride === ID_ONLY || this.schema.is.NOOFFSETS ? [] : this.list.positions(this.at);
  }

  protected seek(target: number): number {
    const { list, fields } = this;
    const { entries, end, stride } = list;
    let at = gallop(entries, end, stride, this.at, target);
    if (fields !== undefined) while (at < end && !list.occursIn(at, fields)) at += stride;
    this.at = at;
    return at < end ? entries[at] : END;
  }
}

/** Ids that were found some other way, ascending. */
export class ListIterator extends DocumentIterator {
  private at = 0;

  constructor(private readonly ids: Int32Array) {
    super(ids.length);
  }

  static of(ids: readonly number[]): ListIterator {
    return new ListIterator(new Int32Array(ids).sort());
  }

  protected seek(target: number): number {
    this.at = gallop(this.ids, this.ids.length, 1, this.at, target);
    return this.at < this.ids.length ? this.ids[this.at] : END;
  }
}

export class EveryIterator extends DocumentIterator {
  constructor(private readonly maxId: number) {
    super(maxId);
  }

  override hit(): Hit {
    return ANYTHING;
  }

  protected seek(target: number): number {
    return target <= this.maxId ? target : END;
  }
}

/**
 * The documents with a value that `accepts`. All such values lie in `ranges`. Beside a rarer condition it is only ever
 * asked about single documents, and then its ranges are never read, however wide they are.
 */
export class RangeIterator extends DocumentIterator {
  private listed: ListIterator | undefined = undefined;

  constructor(
    private readonly index: NumericIndex,
    private readonly ranges: readonly Range[],
    private readonly accepts: (value: number) => boolean,
  ) {
    super(ranges.reduce((sum, range) => sum + index.estimate(range), 0));
  }

  override hit(): Hit {
    return IN_RANGE;
  }

  protected override probe(id: number): boolean {
    const { index, accepts } = this;
    const value = index.valueOf(id);
    if (Number.isNaN(value)) return false;
    return accepts(value) || (index.further.size > 0 && index.further.get(id)?.some(accepts) === true);
  }

  protected seek(target: number): number {
    const { length } = this.index.column;
    if (this.cost * DENSE > length) {
      for (let id = target; id < length; id++) if (this.probe(id)) return id;
      return END;
    }
    this.listed ??= this.list();
    let id = this.listed.advance(target);
    while (id !== END && !this.probe(id)) id = this.listed.advance(id + 1);
    return id;
  }

  private list(): ListIterator {
    const ids: number[] = [];
    for (const range of this.ranges) this.index.collect(range, ids);
    return ListIterator.of(ids);
  }
}
