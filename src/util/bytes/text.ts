/**
 * Editing text that may be as long as a value, 512 MB. `String.replace` lists all its matches first, and V8 ends the
 * process when that list outgrows an array. `+=` builds a rope with a node for each piece, which fills the heap.
 */
const PIECES_PER_JOIN = 8192;
/** Text up to this long is safe with `String.replace`, which is quicker. */
const SHORT_TEXT = 1024 * 1024;
const BEYOND_ASCII = /[\x80-\uffff]/;

/** Gathers pieces, and takes little more memory than their characters do. */
export class TextBuilder {
  private joined = '';
  private pieces: string[] = [];

  add(piece: string): void {
    if (this.pieces.push(piece) < PIECES_PER_JOIN) return;
    this.joined = this.toString();
    this.pieces = [];
  }

  toString(): string {
    return this.joined + this.pieces.join('');
  }
}

/** As `text.replace` with a global pattern. A group that took no part in the match is undefined. */
export function replaceEach(
  text: string,
  pattern: RegExp,
  replace: (match: string, ...groups: string[]) => string,
): string {
  // Most text has no match, and `search` finds that out far sooner than `replace` with a function does.
  if (text.search(pattern) === -1) return text;
  if (text.length <= SHORT_TEXT) return text.replace(pattern, replace);
  const result = new TextBuilder();
  let copied = 0;
  for (const match of text.matchAll(pattern)) {
    result.add(text.slice(copied, match.index) + replace(match[0], ...match.slice(1)));
    copied = match.index + match[0].length;
  }
  return result.toString() + text.slice(copied);
}

/** Only ASCII has letter case: the other bytes of a byte string are not Latin-1 letters. */
export function lowerCase(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text.toLowerCase();
  return replaceEach(text, /[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function upperCase(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text.toUpperCase();
  return replaceEach(text, /[a-z]+/g, (letters) => letters.toUpperCase());
}
