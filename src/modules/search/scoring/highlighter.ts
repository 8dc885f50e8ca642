/**
 * HIGHLIGHT and SUMMARIZE: showing where a text matched. The text is tokenized again, which costs less for a page of
 * results than keeping the offset of every word would for all documents.
 *
 * For a summary, matches that stand close together form a *fragment*. The fragments with the rarest words are shown, in
 * the text's order, each with some context around it.
 */
import type { Document } from '../indexes/documents.ts';
import type { Hit } from '../iterators/iterator.ts';
import type { Field, Schema } from '../schema/schema.ts';
import { Mark, soundOf } from '../text/languages.ts';
import { DEFAULT_STOP_WORDS, isSeparator } from '../text/tokenizer.ts';

export interface Decoration {
  readonly tags?: readonly [open: string, close: string];
  readonly summary?: { readonly fragments: number; readonly words: number; readonly separator: string };
}

interface Span {
  readonly start: number;
  readonly end: number;
}

interface Match extends Span {
  readonly position: number;
  readonly hit: Hit;
}

/** In words. */
const MAX_GAP_IN_FRAGMENT = 8;
/** Context is asked for in words, and measured in bytes. */
const BYTES_PER_WORD = 6;

export class Highlighter {
  private readonly hits: ReadonlyMap<string, Hit>;

  constructor(
    private readonly schema: Schema,
    private readonly document: Document,
    hits: readonly Hit[],
  ) {
    this.hits = new Map(hits.map((hit) => [hit.term, hit]));
  }

  decorate(text: string, field: Field | undefined, { tags, summary }: Decoration): string {
    const matches = field?.isSearchableText ? this.matchesIn(text, field) : [];
    if (summary === undefined) return withTags(text, { start: 0, end: text.length }, matches, tags);
    if (matches.length === 0) return tags ? text : opening(text, summary.words * summary.fragments + 1);
    const best = fragmentsOf(matches).sort((a, b) => rarity(b) - rarity(a));
    const shown = best.slice(0, summary.fragments).sort((a, b) => a[0].start - b[0].start);
    const pieces = shown.map((fragment, i) => {
      const room = { start: shown[i - 1]?.at(-1)?.end ?? 0, end: shown[i + 1]?.[0].start ?? text.length - 1 };
      return singleSpaced(withTags(text, withContext(text, fragment, summary.words, room), fragment, tags));
    });
    return pieces.map((piece) => piece + summary.separator).join('');
  }

  private matchesIn(text: string, field: Field): Match[] {
    const stopWords = this.schema.stopWords ?? DEFAULT_STOP_WORDS;
    const matches: Match[] = [];
    let position = 0;
    this.document.language.tokenize(text, (word, start, end) => {
      if (stopWords.has(word)) return;
      const hit = this.hitFor(word, field);
      if (hit !== undefined) matches.push({ start, end, position, hit });
      position++;
    });
    return matches;
  }

  private hitFor(word: string, { is }: Field): Hit | undefined {
    const groups = this.schema.synonyms.get(word) ?? [];
    const stem = is.NOSTEM ? word : this.document.language.stem(word);
    const terms = [word, ...groups.map((group) => Mark.synonym + group)];
    if (stem !== word) terms.push(Mark.stem + stem);
    if (is.PHONETIC) terms.push(soundOf(word) ?? word);
    return terms.map((term) => this.hits.get(term)).find((hit) => hit !== undefined);
  }
}

function fragmentsOf(matches: readonly Match[]): Match[][] {
  const fragments: Match[][] = [];
  matches.forEach((match, i) => {
    if (i === 0 || match.position - matches[i - 1].position > MAX_GAP_IN_FRAGMENT) fragments.push([]);
    fragments[fragments.length - 1].push(match);
  });
  return fragments;
}

function rarity(fragment: readonly Match[]): number {
  return [...new Set(fragment.map(({ hit }) => hit))].reduce((sum, hit) => sum + 1 + 1 / hit.documentFrequency, 0);
}

/** Widens the fragment on both sides, within `room`, and then draws each end back to a whole word. */
function withContext(text: string, fragment: readonly Match[], words: number, room: Span): Span {
  const [first, last] = [fragment[0], fragment[fragment.length - 1]];
  const spare = words - (last.position - first.position + 1 - fragment.length);
  if (spare <= 0) return { start: first.start, end: last.end };
  const reach = Math.floor(spare / 2) * BYTES_PER_WORD;
  let start = Math.max(first.start - reach, room.start);
  let lastByte = Math.min(last.end + reach, room.end);
  for (const skipped of [false, true]) {
    while (start < first.start && isSeparator(text.charCodeAt(start)) === skipped) start++;
    while (lastByte > last.end && isSeparator(text.charCodeAt(lastByte)) === skipped) lastByte--;
  }
  return { start, end: Math.max(lastByte + 1, last.end) };
}

function withTags(
  text: string,
  span: Span,
  matches: readonly Match[],
  [open, close] = ['', ''] as readonly string[],
): string {
  const pieces = matches.map(
    ({ start, end }, i) => text.slice(matches[i - 1]?.end ?? span.start, start) + open + text.slice(start, end) + close,
  );
  return pieces.join('') + text.slice(matches.at(-1)?.end ?? span.start, span.end);
}

/** The summary of a text that did not match is its beginning. */
function opening(text: string, words: number): string {
  const head = singleSpaced(text.slice(0, words * BYTES_PER_WORD));
  let end = head.length;
  while (end > 1 && !isSeparator(head.charCodeAt(end - 1))) end--;
  return head.slice(0, end).replace(/ $/, '');
}

function singleSpaced(text: string): string {
  return text.replace(/[\t-\r ]+/g, ' ');
}
