/** What `redis.call` returns: a command's reply, read back from the bytes that it wrote. */
import type { Reply } from '../protocol/reply.ts';
import { parseInt64At } from '../util/int64.ts';
import { parseNumber } from './lua/numbers.ts';
import { LuaTable } from './lua/table.ts';
import type { LuaValue } from './lua/values.ts';

const CR = 0x0d;
const O = 0x4f;
const K = 0x4b;
const TRUE = 0x74;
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
  private readonly bytes: Buffer;
  /** A small aggregate as one string. Cutting pieces from it is far quicker than asking Node for each. */
  private readonly whole: string | undefined;

  constructor({ buffer, length }: Reply) {
    this.bytes = buffer;
    this.whole = buffer[0] === ARRAY && length <= SMALL_REPLY ? buffer.toString('latin1', 0, length) : undefined;
  }

  read(): LuaValue {
    const { bytes } = this;
    const type = String.fromCharCode(bytes[this.position]);
    const start = this.position + 1;
    let end = start;
    while (bytes[end] !== CR) end++;
    this.position = end + 2;
    if (type === '+' && end - start === 2 && bytes[start] === O && bytes[start + 1] === K) return wrapped('ok', 'OK');
    if (type === '_') return undefined;
    if (type === '#') return bytes[start] === TRUE;
    if (type === '+' || type === '-' || type === ',' || type === '(')
      return line(type, bytes.toString('latin1', start, end));
    const number = Number(parseInt64At(bytes, start, end));
    if (type === ':') return number;
    return number < 0 ? false : this.sized(type, number);
  }

  private sized(type: string, size: number): LuaValue {
    if (type === '$') return this.text(size);
    if (type === '=') {
      const text = this.text(size);
      const fields = { string: text.slice(FORMAT_LENGTH + 1), format: text.slice(0, FORMAT_LENGTH) };
      return wrapped('verbatim_string', LuaTable.of(fields));
    }
    const table = new LuaTable();
    if (type === '*' || type === '>') {
      for (let i = 1; i <= size; i++) table.put(i, this.read());
      return table;
    }
    for (let i = 0; i < size; i++) table.set(this.read(), type === '~' ? true : this.read());
    // Attributes are dropped, and the reply that they describe follows them.
    return type === '|' ? this.read() : wrapped(type === '~' ? 'set' : 'map', table);
  }

  private text(length: number): string {
    const start = this.position;
    this.position += length + 2;
    return this.whole?.slice(start, start + length) ?? this.bytes.toString('latin1', start, start + length);
  }
}

function line(type: string, text: string): LuaTable {
  if (type === '+') return wrapped('ok', text);
  if (type === '-') return errorTable(`-${text}`, true);
  return type === ',' ? wrapped('double', parseNumber(text)) : wrapped('big_number', text);
}
