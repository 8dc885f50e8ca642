/**
 * The build imports this wherever the source names the global `Buffer`. The page's own globals stay as they are.
 *
 * The `buffer` package converts text through an array of numbers or a string per character, which is up to fifty times
 * slower than Node on a large value, and it replaces invalid UTF-8 in its own way. So our copy converts as follows.
 */
import { Buffer } from 'buffer/index.js';

export { Buffer };

/** Few enough to pass as the arguments of one call. */
const CHARACTERS_AT_ONCE = 8192;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const packageFrom = Buffer.from as (...values: unknown[]) => Buffer;
const packageToString = Buffer.prototype.toString;

Buffer.from = (value: unknown, encoding?: unknown, length?: unknown): Buffer => {
  if (typeof value !== 'string') return packageFrom(value, encoding, length);
  if (encoding === 'latin1') return encodeLatin1(value);
  return (encoding ?? 'utf8') === 'utf8' ? packageFrom(encoder.encode(value).buffer) : packageFrom(value, encoding);
};

Buffer.prototype.toString = function (this: Buffer, encoding = 'utf8', start = 0, end = this.length): string {
  if (encoding !== 'utf8' && encoding !== 'latin1') return packageToString.call(this, encoding, start, end);
  const bytes = new Uint8Array(this.buffer, this.byteOffset, this.length).subarray(
    Math.max(start, 0),
    Math.max(end, 0),
  );
  return encoding === 'utf8' ? decoder.decode(bytes) : decodeLatin1(bytes);
};

function encodeLatin1(text: string): Buffer {
  const bytes = Buffer.allocUnsafe(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** What TextDecoder calls latin1 is windows-1252. */
function decodeLatin1(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += CHARACTERS_AT_ONCE)
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + CHARACTERS_AT_ONCE));
  return text;
}
