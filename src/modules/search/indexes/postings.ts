/**
 * The *inverted index*. A document is a list of words; inverted, each word has a list of the documents that hold it, its
 * *posting list*. A query then reads only the lists of its own words, however many documents there are.
 *
 * A tag's list is bare ids. A word's has three numbers for each document:
 *
 *     | id | frequency | where |
 *
 * Scoring needs the frequency. Phrases and field scopes need the *occurrences*: a position among the document's words,
 * with a field. Most words occur once in a document, and `where` is then that occurrence. Otherwise it is the
 * complement of an offset into `repeats`, where a count is followed by that many.
 */
import { MAX_TEXT_FIELDS } from '../schema/schema.ts';
import type { Language } from '../text/languages.ts';
import type { Renumbering } from './documents.ts';
import type { Lexicon } from './lexicon.ts';

export const ID_ONLY = 1;
export const WITH_OCCURRENCES = 3;
const FREQUENCY = 1;
const WHERE = 2;
const TOLERATED_DEAD = 8;
const MAX_FREQUENCY = 2 ** 30;
const SMALL_ARRAY = 16;
const NO_ENTRIES = new Int32Array(0);
/** An occurrence must fit 31 bits. Words beyond this position share it. */
const LAST_POSITION = 2 ** 31 / MAX_TEXT_FIELDS - 1;

export function occurrenceOf(position: number, textId: number): number {
  return Math.min(position, LAST_POSITION) * MAX_TEXT_FIELDS + textId;
}

export class PostingList {
  /** In use up to `end`. */
  entries: Int32Array = NO_ENTRIES;
  end = 0;
  /** That of the last entry, kept here so that adding one need not wait for the array to come from memory. */
  private lastId = 0;
  private repeats: number[] | undefined = undefined;
  /** The living documents in it: the term's *document frequency*. At 0 the list has left its lexicon. */
  size = 0;
  /** A word remembers its stem's list, so that it is stemmed once and not in each document. Null if it is its own stem. */
  stem: PostingList | null = null;
  stemLanguage: Language | undefined = undefined;

  constructor(
    readonly lexicon: Lexicon,
    readonly term: string,
    /** The numbers in an entry. */
    readonly stride: typeof ID_ONLY | typeof WITH_OCCURRENCES,
  ) {}

  /** Whether the document is new to the list. No id may be lower than the last. */
  add(id: number): boolean {
    if (id === this.lastId) return false;
    if (this.end === this.entries.length) this.resize();
    this.entries[this.end] = id;
    this.end += this.stride;
    this.lastId = id;
    this.size++;
    return true;
  }

  /** As `add`, for a word. Returns its frequency in the document so far, which is `weight` the first time. */
  addOccurrence(id: number, occurrence: number, weight: number): number {
    const isFirst = this.add(id);
    const { entries } = this;
    const last = this.end - WITH_OCCURRENCES;
    const frequency = isFirst ? weight : Math.min(entries[last + FREQUENCY] + weight, MAX_FREQUENCY);
    entries[last + FREQUENCY] = frequency;
    entries[last + WHERE] = isFirst ? occurrence : this.addRepeat(entries[last + WHERE], occurrence);
    return frequency;
  }

  /** One of its documents has died. The dead are swept out once they are the majority, so that each pays for itself. */
  release(survivors: Renumbering): void {
    if (--this.size === 0) this.lexicon.delete(this);
    else if (this.end > (2 * this.size + TOLERATED_DEAD) * this.stride) this.renumber(survivors);
  }

  renumber(newIdOf: Renumbering): void {
    const { entries, stride } = this;
    const repeats: number[] = [];
    let end = 0;
    for (let at = 0; at < this.end; at += stride) {
      const id = newIdOf(entries[at]);
      if (id === 0) continue;
      if (stride === WITH_OCCURRENCES) {
        const where = entries[at + WHERE] >= 0 ? entries[at + WHERE] : this.copyRepeats(at, repeats);
        entries[end + FREQUENCY] = entries[at + FREQUENCY];
        entries[end + WHERE] = where;
      }
      entries[end] = id;
      end += stride;
    }
    this.end = end;
    this.lastId = entries[end - stride];
    this.repeats = repeats.length > 0 ? repeats : undefined;
    if (entries.length > 4 * (end + TOLERATED_DEAD * stride)) this.resize();
  }

  /** Here and below, `at` is the offset of an entry. */
  frequency(at: number): number {
    return this.stride === ID_ONLY ? 1 : this.entries[at + FREQUENCY];
  }

  /** `fields` says, by text id, which ones count. */
  occursIn(at: number, fields: readonly boolean[]): boolean {
    const where = this.entries[at + WHERE];
    if (where >= 0) return fields[where % MAX_TEXT_FIELDS];
    return this.occurrences(at).some((occurrence) => fields[occurrence % MAX_TEXT_FIELDS]);
  }

  /** Ascending. */
  positions(at: number): number[] {
    return this.occurrences(at).map((occurrence) => Math.floor(occurrence / MAX_TEXT_FIELDS));
  }

  /** To half as much again as is in use. */
  private resize(): void {
    const { entries, end, stride } = this;
    this.entries = new Int32Array(end + stride * (1 + Math.floor(end / stride / 2)));
    // V8 keeps a small array inside its own object, until something asks for a view of it.
    if (end > SMALL_ARRAY) this.entries.set(entries.subarray(0, end));
    else for (let i = 0; i < end; i++) this.entries[i] = entries[i];
  }

  /** Returns the entry's new `where`. */
  private addRepeat(where: number, occurrence: number): number {
    this.repeats ??= [];
    const start = where >= 0 ? this.repeats.push(1, where) - 2 : ~where;
    this.repeats[start]++;
    this.repeats.push(occurrence);
    return ~start;
  }

  private occurrences(at: number): number[] {
    const where = this.entries[at + WHERE];
    if (where >= 0) return [where];
    const repeats = this.repeats as number[];
    return repeats.slice(~where + 1, ~where + 1 + repeats[~where]);
  }

  private copyRepeats(at: number, target: number[]): number {
    const occurrences = this.occurrences(at);
    const start = target.push(occurrences.length) - 1;
    for (const occurrence of occurrences) target.push(occurrence);
    return ~start;
  }
}
