/**
 * Cuts text into *tokens*, the words by which it can be found. A query's words are normalized the same way, so that
 * `Quick-start` in a document and `QUICK` in a query meet as the term `quick`.
 *
 * Spaces and punctuation end a word, unless a backslash escapes them. The underscore is a letter. So is every byte
 * beyond ASCII, which lets the tokenizer run over UTF-8 without decoding it.
 */
import { toByteString, toText } from '../../../util/bytes/slice.ts';
import { lowerCase, replaceEach } from '../../../util/bytes/text.ts';

/** Gets a normalized word, and where it stands in the text. */
export type TokenVisitor = (term: string, start: number, end: number) => void;
export type Tokenizer = (text: string, visit: TokenVisitor) => void;

/** So common that they tell no document from another, and so are left out of both. */
export const DEFAULT_STOP_WORDS: ReadonlySet<string> = new Set(
  `a an and are as at be but by for if in into is it no not of on or such that the their then there these they this to
  was will with`.split(/\s+/),
);

const BACKSLASH = 0x5c;
const Kind = { plain: 0, separator: 1, unusual: 2 } as const;
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (/[a-z0-9_]/.test(character)) return Kind.plain;
  return /[\t -/:-@[\]^`{-~]/.test(character) ? Kind.separator : Kind.unusual;
});

const NOT_ASCII = /[\x80-\xff]/;
const CAPITAL = /[A-Z]/;
const ESCAPE = /\\([\t-\r -/:-@[-`{-~])/g;
/** A backslash with what it escapes, or a control character. */
const NOT_OF_THE_WORD = /\\([ -~\x80-\xff]?)|[^ -~\x80-\xff]/g;

export function isSeparator(byte: number): boolean {
  return KINDS[byte] === Kind.separator;
}

export function tokenize(text: string, visit: TokenVisitor): void {
  for (let start = 0, end = 0; start < text.length; start = ++end) {
    let isPlain = true;
    for (; end < text.length; end++) {
      const byte = text.charCodeAt(end);
      if (KINDS[byte] === Kind.plain) continue;
      if (KINDS[byte] === Kind.separator) break;
      isPlain = false;
      if (byte === BACKSLASH && end + 1 < text.length) end++;
    }
    const word = text.slice(start, end);
    const term = isPlain ? word : foldCase(replaceEach(word, NOT_OF_THE_WORD, (_, escaped = '') => escaped));
    if (term !== '') visit(term, start, end);
  }
}

/** Lower case, for UTF-8 in a byte string. Of bytes that are not UTF-8, only ASCII changes. */
export function foldCase(bytes: string): string {
  if (!NOT_ASCII.test(bytes)) return CAPITAL.test(bytes) ? bytes.toLowerCase() : bytes;
  const text = toText(bytes);
  // By itself, JavaScript gives a word's last sigma its own form, and a prefix would then differ from the word.
  return text.includes('\ufffd') ? lowerCase(bytes) : toByteString(text.replaceAll('Σ', 'σ').toLowerCase());
}

/** Removes each backslash that escapes a space or a punctuation mark. */
export function unescaped(text: string): string {
  return text.includes('\\') ? replaceEach(text, ESCAPE, (_, escaped) => escaped) : text;
}
