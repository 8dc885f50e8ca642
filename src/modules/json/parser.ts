/**
 * JSON text to a tree, by recursive descent.
 *
 * Objects tend to repeat their names, within a document and from one to the next. So the parser remembers recent lists
 * of names, guesses from an object's first name which list it has, and only checks the bytes against the guess. A right
 * guess makes no string, and the objects share the list.
 */
import { EMPTY, type Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { type Precision, roundTo } from './floats.ts';
import { Byte, END, ENDS_IN_VALUE, isDigit, Scanner } from './scanner.ts';
import {
  ArrayNode,
  floatOf,
  isNumber,
  type Json,
  type JsonNumber,
  MAX_DEPTH,
  MAX_LENGTH,
  MAX_SHARED_NAMES,
  MAX_TEXT_BYTES,
  ObjectNode,
  toDouble,
} from './tree.ts';

export const TOO_LONG = new ReplyError(`ERR a JSON array or object can hold at most ${MAX_LENGTH} values`);
export const TEXT_TOO_LONG = new ReplyError('ERR a JSON text or string can be at most 500 MB long');

const NO_NAMES: string[] = [];
const GUESS_SLOTS = 256;
const LONGEST_REMEMBERED_NAME = 64;
/** Room is asked for each time that so many more values have been read, at a generous size for each. */
export const VALUES_PER_CHECK = 1 << 16;
export const VALUE_BYTES = 64;

export class JsonParser extends Scanner {
  private readonly guesses: string[][] = new Array(GUESS_SLOTS).fill(NO_NAMES);
  /** The values of the containers that are open. Each is cut from here at its exact size. */
  private stack: Json[] = [];
  private top = 0;
  private valueCount = 0;
  private precision: Precision | undefined = undefined;

  /** `requireRoom` throws if a tree of so many bytes would not fit in memory. */
  constructor(private readonly requireRoom: (bytes: number) => void = () => {}) {
    super();
  }

  /** The text must be valid UTF-8. With a `precision`, the numbers with which an array begins are rounded to it. */
  parse(text: Slice, precision?: Precision): Json {
    if (text.length > MAX_TEXT_BYTES) throw TEXT_TOO_LONG;
    this.open(text);
    this.precision = precision;
    this.top = 0;
    this.valueCount = 0;
    try {
      const json = this.value(1);
      if (this.peek() !== END) throw this.error('trailing characters');
      return json;
    } finally {
      this.open(EMPTY);
      if (this.valueCount > 0) this.stack = [];
    }
  }

  private value(depth: number): Json {
    const byte = this.peek();
    if (byte === Byte.quote) return this.string();
    if (isDigit(byte) || byte === Byte.minus) return this.number();
    if (byte === Byte.openBrace) return this.object(depth);
    if (byte === Byte.openBracket) return this.array(depth);
    if (byte === Byte.t) return this.keyword('true', true);
    if (byte === Byte.f) return this.keyword('false', false);
    if (byte === Byte.n) return this.keyword('null', null);
    throw this.error(byte === END ? ENDS_IN_VALUE : 'expected value');
  }

  private array(depth: number): ArrayNode {
    const base = this.top;
    let { precision } = this;
    for (let more = this.enter(depth, Byte.closeBracket); more; more = this.advance(Byte.closeBracket)) {
      const item = this.value(depth + 1);
      if (precision !== undefined && !isNumber(item)) precision = undefined;
      this.push(precision === undefined ? item : this.rounded(item as JsonNumber, precision));
    }
    return ArrayNode.of(this.popFrom(base), precision);
  }

  private object(depth: number): ObjectNode {
    if (!this.enter(depth, Byte.closeBrace)) return new ObjectNode(NO_NAMES);
    const base = this.top;
    const slot = this.guessSlot(depth);
    const guess = this.guesses[slot];
    /** Undefined while the guess holds. */
    let names: string[] | undefined;
    do {
      const count = this.top - base;
      if (this.peek() !== Byte.quote) throw this.error('key must be a string');
      if (names !== undefined || count === guess.length || !this.acceptString(guess[count])) {
        names ??= guess.slice(0, count);
        names.push(this.string());
      }
      if (this.peek() !== Byte.colon) throw this.unexpected('expected `:`', Byte.closeBrace);
      this.position++;
      this.push(this.value(depth + 1));
    } while (this.advance(Byte.closeBrace));
    const values = this.popFrom(base);
    if (names === undefined) {
      return new ObjectNode(values.length === guess.length ? guess : guess.slice(0, values.length), values);
    }
    const object = ObjectNode.of(names.slice(), values);
    if (names.length <= MAX_SHARED_NAMES && names.every((name) => name.length <= LONGEST_REMEMBERED_NAME)) {
      this.guesses[slot] = object.names;
    }
    return object;
  }

  /** A hash of the depth and of the name that comes next. */
  private guessSlot(depth: number): number {
    const { bytes, end } = this;
    let hash = depth;
    for (let at = this.position + 1; at < end && bytes[at] !== Byte.quote; at++) hash = (hash * 31 + bytes[at]) | 0;
    return hash & (GUESS_SLOTS - 1);
  }

  /** Consumes an opening bracket, and says whether a value follows. If not, it consumes the closing one. */
  private enter(depth: number, close: number): boolean {
    if (depth >= MAX_DEPTH) throw this.error('recursion limit exceeded');
    this.position++;
    if (this.peek() === END) throw this.unexpected('', close);
    return !this.accept(close);
  }

  /** Consumes a comma or the closing bracket, and says whether a value follows. */
  private advance(close: number): boolean {
    const byte = this.peek();
    if (byte !== close && byte !== Byte.comma) {
      throw this.unexpected(`expected \`,\` or \`${String.fromCharCode(close)}\``, close);
    }
    this.position++;
    if (byte === close) return false;
    const next = this.peek();
    if (next === close || next === END) throw this.error(next === END ? ENDS_IN_VALUE : 'trailing comma');
    return true;
  }

  private unexpected(expectation: string, close: number): ReplyError {
    if (this.position < this.end) return this.error(expectation);
    return this.error(`EOF while parsing ${close === Byte.closeBrace ? 'an object' : 'a list'}`);
  }

  private rounded(number: JsonNumber, precision: Precision): Json {
    const value = roundTo(precision, toDouble(number));
    if (Number.isFinite(value)) return floatOf(value);
    // RedisJSON reports the position after the separator.
    this.peek();
    if (!this.accept(Byte.closeBracket) && this.accept(Byte.comma)) this.peek();
    throw this.error(`value out of range for ${precision}`, this.position);
  }

  private push(value: Json): void {
    if (this.top === MAX_LENGTH) throw TOO_LONG;
    this.stack[this.top++] = value;
    if (++this.valueCount % VALUES_PER_CHECK === 0) this.requireRoom(this.valueCount * VALUE_BYTES);
  }

  private popFrom(base: number): Json[] {
    const values = this.stack.slice(base, this.top);
    this.top = base;
    return values;
  }
}
