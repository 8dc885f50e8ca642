/**
 * Lua's patterns, matched by backtracking over the pattern's own text. Nothing is compiled first: a fault in a
 * pattern is an error only once matching gets that far, which scripts can observe.
 */
import { BuiltinError } from '../errors.ts';
import { isDigit } from '../numbers.ts';
import { beforeZero, type LuaValue } from '../values.ts';

export const NO_MATCH = -1;
const MAX_CAPTURES = 32;
/** In place of a capture's length. */
const UNFINISHED = -1;
const POSITION = -2;
/** What can make the item before it match nothing. */
const OPTIONAL = '*?-';
/** The start of an item that matches one character. */
const ONE_CHARACTER = /^(?:[^%)$]|%[^bf\d])/;

const DOLLAR = 0x24;
const PERCENT = 0x25;
const OPENING = 0x28;
const CLOSING = 0x29;
const STAR = 0x2a;
const PLUS = 0x2b;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const QUESTION_MARK = 0x3f;
const OPENING_BRACKET = 0x5b;
const LETTER_B = 0x62;
const LETTER_F = 0x66;

type Leader = readonly [item: number, end: number] | 'none';

export class Matcher {
  private readonly pattern: string;
  private readonly starts: number[] = [];
  private readonly lengths: number[] = [];
  private level = 0;
  readonly isAnchored: boolean;
  /** Where the item starts and ends that every match begins with. Unknown until it is needed. */
  private leader: Leader | undefined = undefined;
  private hasTried = false;

  constructor(
    readonly text: string,
    pattern: string,
    /** `gmatch` takes a leading `^` for an ordinary character. */
    mayAnchor = true,
  ) {
    this.pattern = beforeZero(pattern);
    this.isAnchored = mayAnchor && pattern[0] === '^';
  }

  /** Where a match that begins at `start` ends. */
  matchAt(start: number): number {
    this.level = 0;
    this.hasTried = true;
    return this.match(start, this.isAnchored ? 1 : 0);
  }

  /** Skips the places from `from` on at which the first item alone rules a match out. */
  nextCandidate(from: number): number {
    // The first attempt is always made, since it is what reports a fault in that item.
    if (!this.hasTried) return from;
    this.leader ??= this.findLeader();
    if (this.leader === 'none') return from;
    return this.skip(from, this.leader[0], this.leader[1], false);
  }

  /** The first match from `from` on. */
  search(from: number): { start: number; end: number } | undefined {
    for (let start = from; start <= (this.isAnchored ? from : this.text.length); start++) {
      start = this.nextCandidate(start);
      const end = this.matchAt(start);
      if (end !== NO_MATCH) return { start, end };
    }
    return undefined;
  }

  /** Those of the latest match. If the pattern has none, the whole match stands in, when its bounds are given. */
  captures(start?: number, end?: number): LuaValue[] {
    const count = start === undefined ? this.level : Math.max(this.level, 1);
    const values: LuaValue[] = [];
    for (let i = 0; i < count; i++) values.push(this.capture(i, start, end));
    return values;
  }

  capture(index: number, start?: number, end?: number): string | number {
    if (index >= this.level) {
      if (index > 0) throw new BuiltinError('invalid capture index');
      return this.text.slice(start, end);
    }
    const from = this.starts[index];
    const length = this.lengths[index];
    if (length === UNFINISHED) throw new BuiltinError('unfinished capture');
    return length === POSITION ? from + 1 : this.text.slice(from, from + length);
  }

  private findLeader(): Leader {
    const { pattern } = this;
    let item = 0;
    while (pattern[item] === '(') item++;
    if (this.isAnchored || !ONE_CHARACTER.test(pattern.slice(item, item + 2))) return 'none';
    const end = this.classEnd(item);
    return end < pattern.length && OPTIONAL.includes(pattern[end]) ? 'none' : [item, end];
  }

  /** Matches the text from `start` against the pattern from `firstItem`. */
  private match(start: number, firstItem: number): number {
    const { text, pattern } = this;
    let at = start;
    for (let item = firstItem; item < pattern.length && at !== NO_MATCH; ) {
      const symbol = pattern.charCodeAt(item);
      if (symbol === OPENING) return this.openCapture(at, item + 1);
      if (symbol === CLOSING) return this.closeCapture(at, item + 1);
      if (symbol === DOLLAR && item === pattern.length - 1) return at === text.length ? at : NO_MATCH;
      const escaped = symbol === PERCENT ? this.symbolAt(item + 1) : 0;
      if (escaped === LETTER_B) {
        at = this.balanced(at, item + 2);
        item += 4;
      } else if (escaped === LETTER_F) {
        if (!this.isFrontier(at, item + 2)) return NO_MATCH;
        item = this.classEnd(item + 2);
      } else if (isDigit(escaped)) {
        at = this.backReference(escaped - ZERO - 1, at);
        item += 2;
      } else {
        const end = this.classEnd(item);
        const quantifier = this.symbolAt(end);
        if (quantifier === STAR || quantifier === PLUS)
          return this.matchGreedy(at, item, end, quantifier === PLUS ? 1 : 0);
        if (quantifier === MINUS) return this.matchLazy(at, item, end);
        const isTaken = this.matchesOne(at, item, end);
        if (quantifier === QUESTION_MARK) {
          const result = isTaken ? this.match(at + 1, end + 1) : NO_MATCH;
          if (result !== NO_MATCH) return result;
          item = end + 1;
        } else {
          at = isTaken ? at + 1 : NO_MATCH;
          item = end;
        }
      }
    }
    return at;
  }

  /** Past the end it gives 0, which no pattern holds. */
  private symbolAt(item: number): number {
    return item < this.pattern.length ? this.pattern.charCodeAt(item) : 0;
  }

  private matchGreedy(start: number, item: number, end: number, atLeast: number): number {
    let at = this.skip(start, item, end, true);
    if (end + 1 === this.pattern.length) return at >= start + atLeast ? at : NO_MATCH;
    for (; at >= start + atLeast; at--) {
      const result = this.match(at, end + 1);
      if (result !== NO_MATCH) return result;
    }
    return NO_MATCH;
  }

  /** The end of the run of characters that all match the item, or that all do not. */
  private skip(start: number, item: number, end: number, areMatches: boolean): number {
    const { text, pattern } = this;
    let at = start;
    if (pattern.charCodeAt(item) === PERCENT) {
      const members = membersOf(pattern.charCodeAt(item + 1));
      while (at < text.length && (members[text.charCodeAt(at)] === 1) === areMatches) at++;
    } else {
      while (at < text.length && this.matchesOne(at, item, end) === areMatches) at++;
    }
    return at;
  }

  private matchLazy(start: number, item: number, end: number): number {
    for (let at = start; ; at++) {
      const result = this.match(at, end + 1);
      if (result !== NO_MATCH || !this.matchesOne(at, item, end)) return result;
    }
  }

  private openCapture(at: number, item: number): number {
    if (this.level >= MAX_CAPTURES) throw new BuiltinError('too many captures');
    const isPosition = this.symbolAt(item) === CLOSING;
    this.starts[this.level] = at;
    this.lengths[this.level++] = isPosition ? POSITION : UNFINISHED;
    const result = this.match(at, isPosition ? item + 1 : item);
    if (result === NO_MATCH) this.level--;
    return result;
  }

  private closeCapture(at: number, item: number): number {
    let index = this.level - 1;
    while (index >= 0 && this.lengths[index] !== UNFINISHED) index--;
    if (index < 0) throw new BuiltinError('invalid pattern capture');
    this.lengths[index] = at - this.starts[index];
    const result = this.match(at, item);
    if (result === NO_MATCH) this.lengths[index] = UNFINISHED;
    return result;
  }

  /** `%1`: the text of an earlier capture, again. */
  private backReference(index: number, at: number): number {
    if (index < 0 || index >= this.level || this.lengths[index] === UNFINISHED) {
      throw new BuiltinError('invalid capture index');
    }
    const captured = this.capture(index);
    return typeof captured === 'string' && this.text.startsWith(captured, at) ? at + captured.length : NO_MATCH;
  }

  /** `%b()`: from an opening character to the one that closes it. */
  private balanced(start: number, item: number): number {
    const { text, pattern } = this;
    if (item + 1 >= pattern.length) throw new BuiltinError('unbalanced pattern');
    if (text[start] !== pattern[item]) return NO_MATCH;
    for (let at = start + 1, open = 1; at < text.length; at++) {
      if (text[at] === pattern[item + 1]) open--;
      else if (text[at] === pattern[item]) open++;
      if (open === 0) return at + 1;
    }
    return NO_MATCH;
  }

  /** `%f[set]`: the place where the text enters the set. Its two ends count as zero bytes. */
  private isFrontier(at: number, item: number): boolean {
    if (this.pattern[item] !== '[') throw new BuiltinError("missing '[' after '%f' in pattern");
    const end = this.classEnd(item);
    return (
      !this.isInSet(this.text.charCodeAt(at - 1) || 0, item, end) &&
      this.isInSet(this.text.charCodeAt(at) || 0, item, end)
    );
  }

  /** The end of the character, class or set at `item`. */
  private classEnd(item: number): number {
    const { pattern } = this;
    if (pattern.charCodeAt(item) === PERCENT) {
      if (item + 1 === pattern.length) throw new BuiltinError("malformed pattern (ends with '%')");
      return item + 2;
    }
    if (pattern.charCodeAt(item) !== OPENING_BRACKET) return item + 1;
    let at = pattern[item + 1] === '^' ? item + 2 : item + 1;
    do {
      if (at >= pattern.length) throw new BuiltinError("malformed pattern (missing ']')");
      at += pattern[at] === '%' ? 2 : 1;
    } while (pattern[at] !== ']');
    return at + 1;
  }

  private matchesOne(at: number, item: number, end: number): boolean {
    if (at >= this.text.length) return false;
    const byte = this.text.charCodeAt(at);
    const symbol = this.pattern.charCodeAt(item);
    if (symbol === PERCENT) return isInClass(byte, this.pattern.charCodeAt(item + 1));
    if (symbol === OPENING_BRACKET) return this.isInSet(byte, item, end);
    return symbol === byte || symbol === DOT;
  }

  private isInSet(byte: number, item: number, end: number): boolean {
    const { pattern } = this;
    const isNegated = pattern[item + 1] === '^';
    for (let at = item + (isNegated ? 2 : 1); at < end - 1; at++) {
      const first = pattern.charCodeAt(at);
      if (pattern[at] === '%') {
        if (isInClass(byte, pattern.charCodeAt(++at))) return !isNegated;
      } else {
        if (pattern[at + 1] === '-' && at + 2 < end - 1) at += 2;
        if (byte >= first && byte <= pattern.charCodeAt(at)) return !isNegated;
      }
    }
    return isNegated;
  }
}

const CASE_BIT = 0x20;

/** For each character that has followed a `%`, a 1 at each byte that the two match. */
const CLASSES = new Array<Uint8Array | undefined>(256).fill(undefined);

function isInClass(byte: number, letter: number): boolean {
  return membersOf(letter)[byte] === 1;
}

function membersOf(letter: number): Uint8Array {
  return CLASSES[letter] ?? tabulate(letter);
}

/** A capital names the complement of its class, and what names no class stands for itself. */
function tabulate(letter: number): Uint8Array {
  const name = isLetter(letter) ? String.fromCharCode(letter | CASE_BIT) : '';
  const members = new Uint8Array(256).map((_, byte) => {
    const isMember = classHas(name, byte);
    return Number(isMember === undefined ? byte === letter : isMember === ((letter & CASE_BIT) !== 0));
  });
  CLASSES[letter] = members;
  return members;
}

function classHas(name: string, byte: number): boolean | undefined {
  switch (name) {
    case 'a':
      return isLetter(byte);
    case 'c':
      return byte < 0x20 || byte === 0x7f;
    case 'd':
      return isDigit(byte);
    case 'l':
      return isLetter(byte) && (byte & CASE_BIT) !== 0;
    case 'p':
      return byte > 0x20 && byte < 0x7f && !isLetter(byte) && !isDigit(byte);
    case 's':
      return byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);
    case 'u':
      return isLetter(byte) && (byte & CASE_BIT) === 0;
    case 'w':
      return isLetter(byte) || isDigit(byte);
    case 'x':
      return isDigit(byte) || (isLetter(byte) && (byte | CASE_BIT) <= 0x66);
    case 'z':
      return byte === 0;
    default:
      return undefined;
  }
}

function isLetter(byte: number): boolean {
  return (byte | CASE_BIT) >= 0x61 && (byte | CASE_BIT) <= 0x7a;
}
