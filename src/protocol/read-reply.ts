import { Slice, toText } from '../util/bytes/slice.ts';
import { parseInt64At } from '../util/numbers/int64.ts';
import { ReplyError } from '../util/reply-error.ts';

/** A reply as plain data. An integer too large for a number is its digits. */
export type PlainReply = Buffer | string | number | null | ReplyError | PlainReply[];

const CR = 0x0d;
const OK = Slice.from('OK');
/** A piece of a text keeps all of it in memory, so the text must not be long. */
const SHARED_TEXT_BYTES = 128 * 1024;

/** Reads the server's own replies back, for callers inside the process. The bytes must hold whole replies. */
export class ReplyReader {
  private position: number;
  /** All the bytes as text, where each is one character. Cutting that up is quicker than decoding each string. */
  private text: string | undefined = undefined;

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
  read(): PlainReply {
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
    if (type !== '$' && type !== '=') return this.elements(type === '%' ? number * 2 : number);
    this.position += number + 2;
    return this.string(type === '=' ? end + 2 + 'txt:'.length : end + 2, end + 2 + number);
  }

  private elements(count: number): PlainReply[] {
    if (this.text === undefined && count > 1) this.text = this.sharedText();
    const elements: PlainReply[] = [];
    while (elements.length < count) elements.push(this.read());
    return elements;
  }

  /** Empty if the strings must be decoded one by one. */
  private sharedText(): string {
    const { buffer, start, end, length } = this.bytes;
    const text = this.strings === 'text' && length <= SHARED_TEXT_BYTES ? buffer.toString('utf8', start, end) : '';
    return text.length === length ? text : '';
  }

  private string(start: number, end: number): Buffer | string {
    const { buffer, start: origin } = this.bytes;
    if (this.text) return this.text.slice(start - origin, end - origin);
    if (this.strings === 'buffers') return Buffer.from(buffer.subarray(start, end));
    return end - start === 2 && OK.isAt(buffer, start) ? 'OK' : buffer.toString('utf8', start, end);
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
