/** What `redis.call` returns: a command's reply, read back from the bytes that it wrote. */

import type { Reply } from '../../protocol/reply.ts';
import { parseInt64At } from '../../util/numbers/int64.ts';
import { allocate, OBJECT_BYTES, SLOT_BYTES } from './lua/memory.ts';
import { parseNumber } from './lua/numbers.ts';
import { LuaTable } from './lua/table.ts';
import type { LuaValue } from './lua/values.ts';

const CR = 0x0d;
const O = 0x4f;
const K = 0x4b;
const STATUS = 0x2b;
const INTEGER = 0x3a;
const BULK = 0x24;
const ARRAY = 0x2a;
const SMALL_REPLY = 64 * 1024;
const FORMAT_LENGTH = 3;

/** The field of an error table which says that INFO has counted the error already. */
export const COUNTED = 'ignore_error_stats_update';

/** `{err = text}`. Text that starts with a dash and has a space brings its own code. */
export function errorTable(message: string, isCounted = false): LuaTable {
  const hasCode = message[0] === '-' && message.includes(' ');
  const text = message.replace(/^-/, '');
  const table = wrapped('err', hasCode ? trimLineBreaks(text) : `ERR ${trimLineBreaks(text)}`);
  if (isCounted) table.put(COUNTED, true);
  return table;
}

export function trimLineBreaks(text: string): string {
  let end = text.length;
  while (end > 0 && '\r\n'.includes(text[end - 1])) end--;
  return text.slice(0, end).replace(/^[\r\n]+/, '');
}

/** The types that Lua lacks are tables of one field. */
export function wrapped(field: string, value: LuaValue): LuaTable {
  const table = new LuaTable([], 1);
  table.put(field, value);
  return table;
}

export class LuaReplyReader {
  private position = 0;
  /** A small aggregate as one string. Cutting pieces from it is far quicker than asking Node for each. */
  private whole: string | undefined = undefined;

  constructor(private readonly reply: Reply) {}

  /** All that the reply holds now. */
  read(): LuaValue {
    this.position = 0;
    const value = this.value();
    this.whole = undefined;
    return value;
  }

  private value(): LuaValue {
    const bytes = this.reply.buffer;
    const type = bytes[this.position];
    const start = this.position + 1;
    let end = start;
    while (bytes[end] !== CR) end++;
    this.position = end + 2;
    if (type === INTEGER || type === BULK || type === ARRAY) {
      const number = Number(parseInt64At(bytes, start, end));
      if (type === INTEGER) return number;
      if (number < 0) return false;
      return type === BULK ? this.text(number) : this.list(number);
    }
    if (type === STATUS && end - start === 2 && bytes[start] === O && bytes[start + 1] === K)
      return wrapped('ok', 'OK');
    return this.uncommon(String.fromCharCode(type), bytes.toString('latin1', start, end));
  }

  private uncommon(type: string, line: string): LuaValue {
    if (type === '+') return wrapped('ok', line);
    if (type === '-') return errorTable(`-${line}`, true);
    if (type === '_') return undefined;
    if (type === '#') return line === 't';
    if (type === ',') return wrapped('double', parseNumber(line));
    if (type === '(') return wrapped('big_number', line);
    const size = Number(line);
    if (type === '>') return this.list(size);
    if (type === '=') {
      const text = this.text(size);
      const fields = { string: text.slice(FORMAT_LENGTH + 1), format: text.slice(0, FORMAT_LENGTH) };
      return wrapped('verbatim_string', LuaTable.of(fields));
    }
    const table = new LuaTable();
    for (let i = 0; i < size; i++) table.set(this.value(), type === '~' ? true : this.value());
    // Attributes are dropped, and the reply that they describe follows them.
    return type === '|' ? this.value() : wrapped(type === '~' ? 'set' : 'map', table);
  }

  private list(size: number): LuaTable {
    allocate(2 * size * SLOT_BYTES);
    const items: LuaValue[] = [];
    while (items.length < size) items.push(this.value());
    return LuaTable.ofSequence(items);
  }

  private text(length: number): string {
    const { buffer, length: end } = this.reply;
    const start = this.position;
    allocate(OBJECT_BYTES + length);
    this.position += length + 2;
    if (buffer[0] !== ARRAY || end > SMALL_REPLY) return buffer.toString('latin1', start, start + length);
    this.whole ??= buffer.toString('latin1', 0, end);
    return this.whole.slice(start, start + length);
  }
}
