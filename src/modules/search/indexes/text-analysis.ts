/**
 * *Analysis*: what becomes of a field's text on its way into the index. Each word gets the next position, apart from
 * stop words. It is posted under itself, and at the same position under its stem, its sound and its synonym groups:
 *
 *     The    Running    shoes
 *            1          2
 *            running    shoes
 *            +run       +shoe
 *
 * A query for `runs` is widened to `runs | +run | run` in the same way, and so the two meet.
 */
import type { Engine } from '../../../engine/engine.ts';
import { setting } from '../options.lazy.ts';
import type { Field, Schema } from '../schema/schema.ts';
import { Mark, soundOf } from '../text/languages.ts';
import { DEFAULT_STOP_WORDS, foldCase } from '../text/tokenizer.ts';
import type { Document } from './documents.ts';
import type { Lexicon } from './lexicon.ts';
import { occurrenceOf, type PostingList } from './postings.ts';

/** A stem counts for this share of its field's weight, and at least once. */
const STEM_SHARE = 0.2;
const MAX_WEIGHT = 2 ** 24;
const MAX_TAG_BYTES = 4096;
const SPACES = ' \t\n\v\f\r';

/** Posts the TEXT fields of one document. */
export class Analyzer {
  private position = 0;
  /** All that were posted, repeats too. */
  occurrences = 0;

  constructor(
    private readonly engine: Engine,
    private readonly schema: Schema,
    private readonly terms: Lexicon,
    private readonly document: Document,
  ) {}

  add(field: Field, texts: readonly string[]): void {
    const { engine, document, schema, terms } = this;
    const stopWords = schema.stopWords ?? DEFAULT_STOP_WORDS;
    const weight = wholeWeight(field.weight);
    const stemWeight = wholeWeight(Math.fround(field.weight) * STEM_SHARE);
    const minStemmed = field.is.NOSTEM ? Infinity : setting(engine, 'search-min-stem-len');
    const minSounded = field.is.PHONETIC ? setting(engine, 'search-min-phonetic-term-len') : Infinity;
    const addWord = (word: string): void => {
      if (stopWords.has(word)) return;
      const occurrence = occurrenceOf(++this.position, field.textId);
      const list = terms.open(word);
      this.post(list, occurrence, weight);
      document.length += weight;
      const stem = word.length >= minStemmed ? this.stemOf(list) : null;
      if (stem !== null) this.post(stem, occurrence, stemWeight);
      if (schema.synonyms.size > 0) {
        for (const group of schema.synonyms.get(word) ?? [])
          this.post(terms.open(Mark.synonym + group), occurrence, weight);
      }
      const sound = word.length >= minSounded ? soundOf(word) : undefined;
      if (sound !== undefined) this.post(terms.open(sound), occurrence, weight);
    };
    for (let i = 0; i < texts.length; i++) {
      // The gap keeps a phrase from running on from one string of an array into the next.
      if (i > 0) this.position += Math.max(setting(engine, 'search-multi-text-slop') - 1, 0);
      if (texts[i] === '' && field.is.INDEXEMPTY) addWord('');
      else document.language.tokenize(texts[i], addWord);
    }
  }

  private post(list: PostingList, occurrence: number, weight: number): void {
    const { document } = this;
    const frequency = list.addOccurrence(document.id, occurrence, weight);
    if (frequency === weight) document.lists.push(list);
    if (frequency > document.maxFrequency) document.maxFrequency = frequency;
    this.occurrences++;
  }

  private stemOf(list: PostingList): PostingList | null {
    const { language } = this.document;
    if (list.stemLanguage !== language || list.stem?.size === 0) {
      const stem = language.stem(list.term);
      list.stem = stem === list.term ? null : this.terms.open(Mark.stem + stem);
      list.stemLanguage = language;
    }
    return list.stem;
  }
}

/** A tag is not analyzed: it is only cut from its neighbours, trimmed, and put in lower case. */
export function tagsOf({ separator, is }: Field, text: string): string[] {
  const normalize = (tag: string): string => (is.CASESENSITIVE ? tag : foldCase(tag));
  if (separator === '') return text === '' && !is.INDEXEMPTY ? [] : [normalize(text)];
  const tags: string[] = [];
  for (let from = 0, to = 0; from <= text.length; from = to + 1) {
    to = text.indexOf(separator, from);
    if (to === -1) to = text.length;
    let [start, end] = [from, to];
    while (start < end && SPACES.includes(text[start])) start++;
    while (start < end && SPACES.includes(text[end - 1])) end--;
    if (start < end || is.INDEXEMPTY) tags.push(normalize(text.slice(start, Math.min(end, start + MAX_TAG_BYTES))));
  }
  return tags;
}

/** Frequencies are whole numbers, as in Redis. */
function wholeWeight(weight: number): number {
  return weight >= 1 ? Math.min(weight, MAX_WEIGHT) | 0 : 1;
}
