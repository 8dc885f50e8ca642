/** The syntax tree of a regular expression, and what the parsers of its two dialects share. */

/** What lies on one side of a position in the text, which is all that an assertion may ask. */
export const Side = {
  edge: 0,
  lineFeed: 1,
  carriageReturn: 2,
  zero: 3,
  other: 4,
  asciiWord: 5,
  unicodeWord: 6,
} as const;

/** A set of bytes or of code points. It is asked only while the automaton is being built, so it may be slow. */
export type CharSet = (code: number) => boolean;
export type Assertion = (before: number, after: number) => boolean;

/** Matching says only whether, not where, so there are no capture groups and no lazy quantifiers. */
export type Node =
  | { readonly kind: 'char'; readonly has: CharSet }
  | { readonly kind: 'assert'; readonly holds: Assertion }
  | { readonly kind: 'concat' | 'alternate'; readonly parts: readonly Node[] }
  | { readonly kind: 'repeat'; readonly body: Node; readonly min: number; readonly max: number };

/** A pattern that is malformed or too large. */
export class RegexSyntaxError {
  constructor(readonly message: string) {}
}

export const NOTHING: Node = { kind: 'concat', parts: [] };
export const TEXT_START: Node = assertion((before) => before === Side.edge);
export const TEXT_END: Node = assertion((_, after) => after === Side.edge);

const ASCII_CLASSES: ReadonlyMap<string, RegExp> = new Map(
  Object.entries({
    alnum: /[0-9A-Za-z]/,
    alpha: /[A-Za-z]/,
    ascii: /[^\x80-\uffff]/,
    blank: /[\t ]/,
    cntrl: /[^ -~\x80-\uffff]/,
    digit: /[0-9]/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[\t-\r ]/,
    upper: /[A-Z]/,
    word: /\w/,
    xdigit: /[0-9A-Fa-f]/,
  }),
);

export function char(has: CharSet): Node {
  return { kind: 'char', has };
}

export function assertion(holds: Assertion): Node {
  return { kind: 'assert', holds };
}

export function range(first: number, last: number = first): CharSet {
  return (code) => code >= first && code <= last;
}

export function union(sets: readonly CharSet[]): CharSet {
  return (code) => sets.some((has) => has(code));
}

export function complement(has: CharSet): CharSet {
  return (code) => !has(code);
}

/** Borrows JavaScript's Unicode tables. A RegExp of one class, tried on one character, cannot backtrack. */
export function setOf(oneClass: RegExp): CharSet {
  return (code) => oneClass.test(String.fromCodePoint(code));
}

/** The class that `[:name:]` stands for. */
export function asciiClass(name: string): CharSet | undefined {
  const oneClass = ASCII_CLASSES.get(name);
  return oneClass && setOf(oneClass);
}

export function ignoringAsciiCase(has: CharSet): CharSet {
  return (code) => has(code) || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a && has(code ^ 0x20));
}

export const isUnicodeWord: CharSet = setOf(/[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]/u);

/** A recursive-descent parser's cursor, and the two top rules of the grammar. */
export abstract class Parser {
  protected at = 0;

  constructor(protected readonly pattern: string) {}

  protected get isDone(): boolean {
    return this.at >= this.pattern.length;
  }

  /** An atom with its quantifiers, or undefined at the end of a branch. */
  protected abstract piece(): Node | undefined;

  protected alternation(): Node {
    const branches: Node[] = [];
    do {
      const parts: Node[] = [];
      for (let piece = this.piece(); piece !== undefined; piece = this.piece()) parts.push(piece);
      branches.push({ kind: 'concat', parts });
    } while (this.accept('|'));
    return { kind: 'alternate', parts: branches };
  }

  protected sees(text: string): boolean {
    return this.pattern.startsWith(text, this.at);
  }

  protected accept(text: string): boolean {
    if (!this.sees(text)) return false;
    this.at += text.length;
    return true;
  }

  /** Consumes a token, given as a sticky RegExp. */
  protected token(sticky: RegExp): RegExpExecArray | undefined {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.pattern) ?? undefined;
    if (match) this.at = sticky.lastIndex;
    return match;
  }

  protected nextCode(): number {
    const code = this.pattern.codePointAt(this.at) ?? this.fail('the pattern ends too early');
    this.at += code > 0xffff ? 2 : 1;
    return code;
  }

  /** Wraps `body` if `*`, `+` or `?` follows. */
  protected quantified(body: Node): Node | undefined {
    const symbol = this.token(/[*+?]/y)?.[0];
    if (symbol === undefined) return undefined;
    return { kind: 'repeat', body, min: symbol === '+' ? 1 : 0, max: symbol === '?' ? 1 : Infinity };
  }

  protected fail(message: string): never {
    throw new RegexSyntaxError(message);
  }
}
