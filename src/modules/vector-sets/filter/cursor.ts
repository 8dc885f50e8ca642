/** A position in a text, with what the readers of expressions and of JSON both need. */
import { MAX_NUMBER_LENGTH } from './values.ts';

export class Cursor {
  at = 0;

  constructor(readonly text: string) {}

  /** Skips white space, and gives the next character, or '' at the end. */
  peek(): string {
    const { text } = this;
    for (; this.at < text.length; this.at++) {
      const code = text.charCodeAt(this.at);
      if (code !== 0x20 && (code < 0x09 || code > 0x0d)) return text[this.at];
    }
    return '';
  }

  accept(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at++;
    return true;
  }

  /** Consumes what a sticky pattern matches here, which may be nothing. */
  take(pattern: RegExp): string {
    const start = this.at;
    pattern.lastIndex = start;
    if (pattern.test(this.text)) this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  /** Undefined if what the pattern matches is no number. */
  number(pattern: RegExp): number | undefined {
    const digits = this.take(pattern);
    const value = Number(digits);
    return digits === '' || digits.length > MAX_NUMBER_LENGTH || Number.isNaN(value) ? undefined : value;
  }

  /** What stands between the quote here and its partner, with escapes as they are. Undefined if it has none. */
  quoted(): string | undefined {
    const { text } = this;
    const quote = text[this.at++];
    const start = this.at;
    for (; this.at < text.length; this.at += text[this.at] === '\\' ? 2 : 1) {
      if (text[this.at] === quote) return text.slice(start, this.at++);
    }
    return undefined;
  }
}
