/**
 * The value type of FT.SUGADD: scored strings to complete a prefix from, apart from any index. Redis keeps them in a trie.
 * Here they are sorted by their lower-case form, in which the completions of a prefix are neighbours.
 */
import { check } from '../../../rdb/format.ts';
import { ModuleValue, type TaggedForm } from '../../../rdb/module-value.ts';
import type { Digest } from '../../../store/digest.ts';
import { asBytes, asItems, asNumber, asRecord, checkPlain, type Plain, plainBytes } from '../../../store/plain.ts';
import { build, type Resources, type ValueView } from '../../../store/value.ts';
import { BTree } from '../../../structures/btree.ts';
import { readMany, readText, writeText } from '../schema/rdb.ts';
import { compareStrings, forEachNear, forEachWithPrefix, letterCount } from '../text/patterns.ts';
import { foldCase } from '../text/tokenizer.ts';

export interface Suggestion {
  readonly text: string;
  /** A 32-bit float. */
  readonly score: number;
  /** Empty for none. */
  readonly payload: string;
}

export const MAX_SUGGESTION_LETTERS = 255;
const ENTRY_BYTES = 170;
/** What a string scores that is the very prefix. */
const EXACT_SCORE = 2 ** 31;

export interface SuggestionsView extends ValueView, Readonly<Pick<Suggestions, 'size' | 'complete' | 'listFrom'>> {}

export class Suggestions extends ModuleValue {
  static readonly typeName = 'trietype0';
  static readonly refusesCopy = true;
  static readonly rdb: TaggedForm<Suggestions> = {
    version: 1,
    oldestVersion: 0,
    save(writer, { entries }) {
      writer.unsigned(entries.size);
      writer.each(entries.size, entries.clone().values(), (fields, { text, score, payload }) => {
        writeText(fields, text);
        fields.double(score);
        writeText(fields, payload);
      });
    },
    load(reader, resources) {
      const suggestions = readMany(reader, () => ({
        text: readText(reader),
        score: reader.double(),
        payload: reader.version > 0 ? readText(reader) : '',
      }));
      check(
        suggestions.length > 0 && !suggestions.some(({ score }) => Number.isNaN(score)),
        'suggestions are malformed',
      );
      return Suggestions.of(resources, suggestions);
    },
  };

  declare readonly view: SuggestionsView;
  memoryUsage = 0;
  private readonly entries = new BTree<string, Suggestion>(undefined, compareStrings);

  /** An array of `{ text, score, payload }`. */
  static fromPlain(resources: Resources, plain: unknown): Suggestions {
    const suggestions = asItems(plain, 'suggestions').map((item) => {
      const { text, score, payload = '' } = asRecord(item, 'a suggestion', ['text', 'score', 'payload']);
      const [given, attached] = [asBytes(text, "a suggestion's text"), asBytes(payload, "a suggestion's payload")];
      checkPlain(given.length > 0, "a suggestion's text", 'not empty');
      return { text: String(given), score: asNumber(score, "a suggestion's score"), payload: String(attached) };
    });
    return Suggestions.of(resources, suggestions);
  }

  private static of(resources: Resources, suggestions: Iterable<Suggestion>): Suggestions {
    return build(new Suggestions(resources), (value) => {
      for (const suggestion of suggestions) value.put(suggestion);
    });
  }

  get size(): number {
    return this.entries.size;
  }

  override get isEmpty(): boolean {
    return this.size === 0;
  }

  override get heapBytes(): number {
    return this.memoryUsage;
  }

  get(text: string): Suggestion | undefined {
    return this.entries.get(keyOf(text));
  }

  /** In the order in which they are kept. */
  listFrom(text: string, count: number): Suggestion[] {
    const found: Suggestion[] = [];
    for (const suggestion of this.entries.values(keyOf(text))) if (found.push(suggestion) === count) break;
    return found;
  }

  put({ text, score, payload }: Suggestion): void {
    const suggestion = { text, score: Math.fround(score), payload };
    this.grow(bytesOf(suggestion) - bytesOf(this.get(text)));
    this.entries.set(keyOf(text), suggestion);
  }

  delete(text: string): boolean {
    const old = this.get(text);
    if (old !== undefined) this.grow(-bytesOf(old));
    return this.entries.delete(keyOf(text));
  }

  /** The best `count`, with their scores marked down for each letter beyond the prefix, and steeply for a typo. */
  complete(prefix: string, count: number, isFuzzy: boolean): Suggestion[] {
    const pattern = foldCase(prefix);
    const best: Suggestion[] = [];
    const cut = (): void => void best.sort((a, b) => b.score - a.score).splice(count);
    let threshold = -Infinity;
    const visit = ({ text, score: own, payload }: Suggestion, distance: number): boolean => {
      const base = Math.fround((text === pattern ? EXACT_SCORE : own) * Math.exp(-2 * distance));
      if (base <= threshold && base >= 0) return true;
      const score = Math.fround(base / Math.sqrt(1 + Math.abs(letterCount(text) - prefix.length)));
      if (score > threshold && best.push({ text, score, payload }) >= 2 * count) {
        cut();
        threshold = best[count - 1].score;
      }
      return true;
    };
    if (isFuzzy) forEachNear(this.entries, { pattern, maxDistance: 1, isPrefix: true }, visit);
    else forEachWithPrefix(this.entries, pattern, (suggestion) => visit(suggestion, 0));
    cut();
    return best;
  }

  clone(): Suggestions {
    return Suggestions.of(this.resources, this.entries.values());
  }

  digest(digest: Digest): void {
    for (const { text, score, payload } of this.entries.values()) digest.add(JSON.stringify([text, score, payload]));
  }

  toPlain(): Plain {
    return this.entries.valuesArray().map(({ text, score, payload }) => ({
      text: plainBytes(text),
      score,
      ...(payload !== '' && { payload: plainBytes(payload) }),
    }));
  }

  private grow(bytes: number): void {
    this.memoryUsage += bytes;
    this.account(this.memoryUsage);
    this.changes++;
  }
}

/** Strings that differ only in case are different suggestions. */
function keyOf(text: string): string {
  const folded = foldCase(text);
  return folded === text ? text : `${folded}\0${text}`;
}

function bytesOf(suggestion: Suggestion | undefined): number {
  return suggestion === undefined ? 0 : ENTRY_BYTES + 2 * suggestion.text.length + suggestion.payload.length;
}
