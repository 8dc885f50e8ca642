/** `cjson.decode`. It works on bytes, takes whatever `strtod` takes for a number, and names the token at fault. */

import { toByteString } from '../../../../util/bytes/slice.ts';
import { BuiltinError } from '../errors.ts';
import { allocate, OBJECT_BYTES } from '../memory.ts';
import { isDigit, scanNumber } from '../numbers.ts';
import { LuaTable } from '../table.ts';
import { beforeZero, type LuaValue } from '../values.ts';

/** The field of a metatable that makes even an empty table encode as an array. */
export const ARRAY_MARK = '__is_cjson_array';

const PUNCTUATION: (string | undefined)[] = new Array(256).fill(undefined);
for (const [character, type] of Object.entries({
  '{': 'T_OBJ_BEGIN',
  '}': 'T_OBJ_END',
  '[': 'T_ARR_BEGIN',
  ']': 'T_ARR_END',
  ':': 'T_COLON',
  ',': 'T_COMMA',
}))
  PUNCTUATION[character.charCodeAt(0)] = type;
const SPACE = 0x20;
const QUOTE = 0x22;
const MINUS = 0x2d;
const BACKSLASH = 0x5c;
const WORDS = [
  ['true', 'T_BOOLEAN', true],
  ['false', 'T_BOOLEAN', false],
  ['null', 'T_NULL', null],
] as const;
const ESCAPE_LETTERS = '"\\/bfnrt';
const ESCAPED = '"\\/\b\f\n\r\t';
const UNICODE_ESCAPE = /\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u(?!d[89a-f])[\da-f]{4}/iy;
/** The beginnings of numbers that JSON itself does not allow. */
const LAX_NUMBER = /\+|-?(?:0[\dx]|inf|nan)/iy;

export class JsonDecoder {
  private readonly text: string;
  private position = 0;
  /** The latest token. For a malformed one, the type says what is wrong with it. */
  private type = '';
  private start = 0;
  private scalar: LuaValue = undefined;

  constructor(
    text: string,
    private readonly maxDepth: number,
    private readonly allowsLaxNumbers: boolean,
    private readonly marksArrays: boolean,
  ) {
    this.text = beforeZero(text);
    if (text.length >= 2 && this.text.length < 2)
      throw new BuiltinError('JSON parser does not support UTF-16 or UTF-32');
  }

  document(): LuaValue {
    this.advance();
    const value = this.value(1);
    if (this.advance() !== 'T_END') throw this.unexpected('the end');
    return value;
  }

  private unexpected(expected: string): BuiltinError {
    return new BuiltinError(`Expected ${expected} but found ${this.type} at character ${this.start + 1}`);
  }

  private value(depth: number): LuaValue {
    allocate(OBJECT_BYTES);
    if (this.scalar !== undefined) return this.scalar;
    if (this.type !== 'T_OBJ_BEGIN' && this.type !== 'T_ARR_BEGIN') throw this.unexpected('value');
    if (depth > this.maxDepth) {
      throw new BuiltinError(`Found too many nested data structures (${depth}) at character ${this.position}`);
    }
    return this.type === 'T_OBJ_BEGIN' ? this.object(depth) : this.array(depth);
  }

  private object(depth: number): LuaTable {
    const table = new LuaTable();
    if (this.advance() === 'T_OBJ_END') return table;
    do {
      const key = this.scalar;
      if (typeof key !== 'string') throw this.unexpected('object key string');
      if (this.advance() !== 'T_COLON') throw this.unexpected('colon');
      this.advance();
      table.put(key, this.value(depth + 1));
    } while (this.hasMore('T_OBJ_END', 'comma or object end'));
    return table;
  }

  private array(depth: number): LuaTable {
    const items: LuaValue[] = [];
    if (this.advance() !== 'T_ARR_END') {
      do items.push(this.value(depth + 1));
      while (this.hasMore('T_ARR_END', 'comma or array end'));
    }
    const table = LuaTable.ofSequence(items);
    if (this.marksArrays) table.metatable = LuaTable.of({ [ARRAY_MARK]: true }).freeze();
    return table;
  }

  private hasMore(closing: string, expected: string): boolean {
    if (this.advance() === closing) return false;
    if (this.type !== 'T_COMMA') throw this.unexpected(expected);
    this.advance();
    return true;
  }

  private advance(): string {
    const { text } = this;
    while (
      this.position < text.length &&
      text.charCodeAt(this.position) <= SPACE &&
      ' \t\r\n'.includes(text[this.position])
    )
      this.position++;
    this.start = this.position;
    this.scalar = undefined;
    this.type = this.position < text.length ? this.scan(text.charCodeAt(this.position)) : 'T_END';
    return this.type;
  }

  private scan(first: number): string {
    if (first === QUOTE) return this.string();
    if (first === MINUS || isDigit(first)) return this.number();
    const punctuation = PUNCTUATION[first];
    if (punctuation !== undefined) {
      this.position++;
      return punctuation;
    }
    for (const [word, type, value] of WORDS) {
      if (!this.text.startsWith(word, this.position)) continue;
      this.position += word.length;
      this.scalar = value;
      return type;
    }
    return this.allowsLaxNumbers && this.peek(LAX_NUMBER) !== undefined ? this.number() : 'invalid token';
  }

  private peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    return pattern.test(this.text) ? this.text.slice(this.position, pattern.lastIndex) : undefined;
  }

  private number(): string {
    const scanned = scanNumber(this.text, this.position);
    if (scanned === undefined || (!this.allowsLaxNumbers && this.peek(LAX_NUMBER))) return 'invalid number';
    this.scalar = scanned.value;
    this.position = scanned.end;
    return 'T_NUMBER';
  }

  private string(): string {
    const { text } = this;
    let value = '';
    for (this.position++; ; ) {
      let end = this.position;
      while (end < text.length && text.charCodeAt(end) !== QUOTE && text.charCodeAt(end) !== BACKSLASH) end++;
      value += text.slice(this.position, end);
      this.position = end;
      if (end < text.length && text.charCodeAt(end) === QUOTE) break;
      const escaped = this.escape();
      if (escaped === undefined) {
        this.start = this.position;
        if (this.position === text.length) return 'unexpected end of string';
        return text[this.position + 1] === 'u' ? 'invalid unicode escape code' : 'invalid escape code';
      }
      allocate(OBJECT_BYTES);
      value += escaped;
    }
    this.position++;
    this.scalar = value;
    return 'T_STRING';
  }

  private escape(): string | undefined {
    if (this.position + 1 >= this.text.length) return undefined;
    const simple = ESCAPED[ESCAPE_LETTERS.indexOf(this.text[this.position + 1])];
    const units = simple === undefined ? this.peek(UNICODE_ESCAPE) : undefined;
    if (simple !== undefined) this.position += 2;
    if (units === undefined || units.includes('U')) return simple;
    this.position += units.length;
    return toByteString(JSON.parse(`"${units}"`));
  }
}
