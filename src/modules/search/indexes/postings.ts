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

export function occurrenceOf(position: number, textId: number): number {
  return position * MAX_TEXT_FIELDS + textId;
}

export class PostingList {
  entries: number[] = [];
  private repeats: number[] | undefined = undefined;
  /** The living documents in it: the term's *document frequency*. */
  size = 0;
  /** A word remembers its marked stem, or '' if it is its own, so that it is stemmed once and not in each document. */
  stem = '';
  stemLanguage: Language | undefined = undefined;

  constructor(
    readonly lexicon: Lexicon,
    readonly term: string,
    /** The numbers in an entry. */
    readonly stride: typeof ID_ONLY | typeof WITH_OCCURRENCES,
  ) {}

  /** Whether the document is new to the list. No id may be lower than the last. */
  add(id: number): boolean {
    const { entries } = this;
    if (entries.length > 0 && entries[entries.length - 1] === id) return false;
    // V8 leaves room for sixteen more after a push, and many terms have only one document.
    if (entries.length === 0) this.entries = [id];
    else entries.push(id);
    this.size++;
    return true;
  }

  /** As `add`, for a word. Returns its frequency in the document so far, which is `weight` the first time. */
  addOccurrence(id: number, occurrence: number, weight: number): number {
    const { entries } = this;
    const last = entries.length - WITH_OCCURRENCES;
    if (last < 0 || entries[last] !== id) {
      if (last < 0) this.entries = [id, weight, occurrence];
      else entries.push(id, weight, occurrence);
      this.size++;
      return weight;
    }
    this.repeats ??= [];
    const where = entries[last + WHERE];
    if (where >= 0) entries[last + WHERE] = ~(this.repeats.push(1, where) - 2);
    this.repeats[~entries[last + WHERE]]++;
    this.repeats.push(occurrence);
    entries[last + FREQUENCY] += weight;
    return entries[last + FREQUENCY];
  }

  /** One of its documents has died. The dead are swept out once they are the majority, so that each pays for itself. */
  release(survivors: Renumbering): void {
    if (--this.size === 0) this.lexicon.delete(this);
    else if (this.entries.length > (2 * this.size + TOLERATED_DEAD) * this.stride) this.renumber(survivors);
  }

  renumber(newIdOf: Renumbering): void {
    const { entries, stride } = this;
    const repeats: number[] = [];
    let end = 0;
    for (let at = 0; at < entries.length; at += stride) {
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
    entries.length = end;
    this.repeats = repeats.length > 0 ? repeats : undefined;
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
