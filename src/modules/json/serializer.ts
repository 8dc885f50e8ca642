/** A tree to JSON text, written straight into bytes. */
import type { Slice } from '../../util/bytes/slice.ts';
import { writeDecimal } from '../../util/numbers/int64.ts';
import { formatFloat } from './floats.ts';
import { Output } from './output.ts';
import { Byte, ESCAPE_LETTERS, ESCAPED, needsEscape } from './scanner.ts';
import {
  ArrayNode,
  isArray,
  isObject,
  type Json,
  type JsonArray,
  type JsonNumber,
  type JsonObject,
  toDouble,
} from './tree.ts';

/** JSON.GET's options of the same names. */
export interface Layout {
  readonly indent: string;
  readonly newline: string;
  readonly space: string;
}

/** A 64-bit integer, and what `writeDecimal` may write beyond it. */
const MAX_INTEGER_BYTES = 24;

export class JsonSerializer extends Output {
  private layout: Layout | undefined = undefined;

  /** The bytes last until the next call. */
  serialize(json: Json, layout?: Layout): Slice {
    this.layout = layout;
    this.value(json, 0);
    this.layout = undefined;
    return this.take();
  }

  /** As an array, which is how the matches of a JSONPath are given. */
  serializeAll(values: Json[], layout?: Layout): Slice {
    return this.serialize(new ArrayNode(values), layout);
  }

  private value(json: Json, depth: number): void {
    if (typeof json === 'string') this.string(json);
    else if (typeof json === 'number') this.number(json);
    else if (typeof json === 'boolean') this.text(json ? 'true' : 'false');
    else if (json === null || typeof json === 'bigint') this.text(String(json));
    else if (isObject(json)) this.object(json, depth);
    else if (isArray(json)) this.array(json, depth);
    else this.text(formatFloat(json.value));
  }

  private number(value: number): void {
    if (Number.isSafeInteger(value)) {
      if (value < 0) this.byte(Byte.minus);
      this.length = writeDecimal(this.reserve(MAX_INTEGER_BYTES), this.length, Math.abs(value));
    } else {
      this.text(formatFloat(value));
    }
  }

  private array(array: JsonArray, depth: number): void {
    const { length, precision } = array;
    this.byte(Byte.openBracket);
    for (let i = 0; i < length; i++) {
      this.separate(i, depth + 1);
      if (precision === undefined) this.value(array.at(i), depth + 1);
      else this.text(formatFloat(toDouble(array.at(i) as JsonNumber), precision));
    }
    if (length > 0) this.separate(0, depth);
    this.byte(Byte.closeBracket);
  }

  private object(object: JsonObject, depth: number): void {
    const { names } = object;
    this.byte(Byte.openBrace);
    for (let i = 0; i < names.length; i++) {
      this.separate(i, depth + 1);
      this.string(names[i]);
      this.byte(Byte.colon);
      if (this.layout !== undefined) this.text(this.layout.space);
      this.value(object.at(i), depth + 1);
    }
    if (names.length > 0) this.separate(0, depth);
    this.byte(Byte.closeBrace);
  }

  private separate(index: number, depth: number): void {
    if (index > 0) this.byte(Byte.comma);
    if (this.layout !== undefined) this.startLine(this.layout, depth);
  }

  private startLine({ newline, indent }: Layout, depth: number): void {
    this.text(newline);
    for (let i = 0; i < depth; i++) this.text(indent);
  }

  private string(text: string): void {
    const { length } = text;
    let buffer = this.reserve(length + 2);
    let at = this.length;
    buffer[at++] = Byte.quote;
    for (let i = 0; i < length; i++) {
      const byte = text.charCodeAt(i);
      if (needsEscape(byte)) {
        this.length = at;
        this.text(escapeOf(byte));
        buffer = this.reserve(length - i);
        at = this.length;
      } else {
        buffer[at++] = byte;
      }
    }
    buffer[at] = Byte.quote;
    this.length = at + 1;
  }
}

function escapeOf(byte: number): string {
  return `\\${ESCAPE_LETTERS[ESCAPED.indexOf(String.fromCharCode(byte))] ?? `u${byte.toString(16).padStart(4, '0')}`}`;
}
