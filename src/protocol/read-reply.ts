import { toText } from '../util/bytes/slice.ts';
import { parseInt64At } from '../util/numbers/int64.ts';
import { ReplyError } from '../util/reply-error.ts';

/** A reply as plain data. An integer too large for a number is its digits. */
export type PlainReply = Buffer | string | number | null | ReplyError | PlainReply[];

const CR = 0x0d;
/** A piece of a text keeps all of it in memory, so the text must not be long. */
const SHARED_TEXT_BYTES = 128 * 1024;

/** Reads the server's own replies back, for callers inside the process. The bytes must hold whole replies. */
export class ReplyReader {
  private position = 0;
  /** All the bytes as text, where each is one character. Cutting that up is quicker than decoding each string. */
  private readonly text: string | undefined;

  constructor(
    private readonly bytes: Buffer,
    private readonly strings: 'text' | 'buffers',
  ) {
    const text = strings === 'text' && bytes.length <= SHARED_TEXT_BYTES ? bytes.toString() : undefined;
    this.text = text?.length === bytes.length ? text : undefined;
  }

  get isDone(): boolean {
    return this.position >= this.bytes.length;
  }

  /** RESP3's types are given as their RESP2 forms would be. */
  read(): PlainReply {
    const { bytes } = this;
    const type = String.fromCharCode(bytes[this.position]);
    const start = this.position + 1;
    let end = start;
    while (end < bytes.length && bytes[end] !== CR) end++;
    this.position = end + 2;
    if (type === '+' || type === ',' || type === '(') return this.string(start, end);
    if (type === '-') return new ReplyError(bytes.toString('latin1', start, end));
    if (type === '#') return Number(bytes.toString('latin1', start, end) === 't');
    const number = parseInt64At(bytes, start, end);
    if (typeof number === 'bigint') return String(number);
    if (type === ':') return number as number;
    if (number === undefined || number < 0) return null;
    if (type !== '$' && type !== '=') return this.elements(type === '%' ? number * 2 : number);
    this.position += number + 2;
    return this.string(type === '=' ? end + 2 + 'txt:'.length : end + 2, end + 2 + number);
  }

  private elements(count: number): PlainReply[] {
    const elements: PlainReply[] = [];
    while (elements.length < count) elements.push(this.read());
    return elements;
  }

  private string(start: number, end: number): Buffer | string {
    if (this.text !== undefined) return this.text.slice(start, end);
    return this.strings === 'text'
      ? this.bytes.toString('utf8', start, end)
      : Buffer.from(this.bytes.subarray(start, end));
  }
}

/** The reply with an Error for each error in it, as a client library gives it. */
export function withErrors(reply: PlainReply): unknown {
  if (reply instanceof ReplyError) return Object.assign(new Error(toText(reply.text)), { name: 'ReplyError' });
  return Array.isArray(reply) ? reply.map(withErrors) : reply;
}
