import { Slice, toText } from '../util/bytes/slice.ts';
import { parseInt64At } from '../util/numbers/int64.ts';
import { ReplyError } from '../util/reply-error.ts';

/** A reply as plain data. An integer too large for a number is its digits. */
export type PlainReply = Buffer | string | number | null | ReplyError | PlainReply[];

const CR = 0x0d;
const OK = Slice.from('OK');
/** A piece of a text keeps all of it in memory, so the text must not be long. */
const SHARED_TEXT_BYTES = 64 * 1024;
/** Reading a reply, copying it and passing it between threads all recurse, and a script's could overflow the stack. */
const MAX_DEPTH = 1024;

/** Reads the server's own replies back, for callers inside the process. The bytes must hold whole replies. */
export class ReplyReader {
  private position: number;
  /** A stretch of the bytes as text. If each byte is one character, cutting that up is quicker than decoding each string. */
  private text = '';
  private textStart = 0;
  private textEnd = 0;

  constructor(
    private readonly bytes: Slice,
    private readonly strings: 'text' | 'buffers',
  ) {
    this.position = bytes.start;
  }

  get isDone(): boolean {
    return this.position >= this.bytes.end;
  }

  /** RESP3's types are given as their RESP2 forms would be. */
  read(depth = 0): PlainReply {
    const { buffer, end: limit } = this.bytes;
    const type = String.fromCharCode(buffer[this.position]);
    const start = this.position + 1;
    let end = start;
    while (end < limit && buffer[end] !== CR) end++;
    this.position = end + 2;
    if (type === '+' || type === ',' || type === '(') return this.string(start, end);
    if (type === '-') return new ReplyError(buffer.toString('latin1', start, end));
    if (type === '#') return Number(buffer.toString('latin1', start, end) === 't');
    const number = parseInt64At(buffer, start, end);
    if (typeof number === 'bigint') return String(number);
    if (type === ':') return number as number;
    if (number === undefined || number < 0) return null;
    if (type !== '$' && type !== '=') return this.elements(type === '%' ? number * 2 : number, depth + 1);
    this.position += number + 2;
    return this.string(type === '=' ? end + 2 + 'txt:'.length : end + 2, end + 2 + number);
  }

  private elements(count: number, depth: number): PlainReply[] {
    if (depth > MAX_DEPTH) throw new Error(`its arrays are nested more than ${MAX_DEPTH} deep`);
    const elements: PlainReply[] = [];
    while (elements.length < count) elements.push(this.read(depth));
    return elements;
  }

  private string(start: number, end: number): Buffer | string {
    const { buffer, end: limit } = this.bytes;
    if (this.strings === 'buffers') return Buffer.from(buffer.subarray(start, end));
    if (end - start === OK.length && OK.isAt(buffer, start)) return 'OK';
    if (end > this.textEnd && end + 2 < limit && end - start < SHARED_TEXT_BYTES) {
      this.textStart = start;
      this.textEnd = Math.min(start + SHARED_TEXT_BYTES, limit);
      this.text = buffer.toString('utf8', start, this.textEnd);
    }
    const isInText = end <= this.textEnd && this.text.length === this.textEnd - this.textStart;
    return isInText
      ? this.text.slice(start - this.textStart, end - this.textStart)
      : buffer.toString('utf8', start, end);
  }
}

/** The reply with an Error for each error in it, as a client library gives it. An array is edited in place. */
export function withErrors(reply: PlainReply): unknown {
  if (reply instanceof ReplyError) return Object.assign(new Error(toText(reply.text)), { name: 'ReplyError' });
  if (!Array.isArray(reply)) return reply;
  const elements: unknown[] = reply;
  for (let i = 0; i < reply.length; i++) if (typeof reply[i] === 'object') elements[i] = withErrors(reply[i]);
  return elements;
}
