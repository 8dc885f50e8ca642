/**
 * What an HTTP request asks for.
 *
 *     /                        the body is a command: ["SET", "greeting", "hello"]
 *     /pipeline, /multi-exec   the body is an array of those
 *     /set/greeting?EX=60      the path's words, then the body if there is one, then the query's words
 *     /subscribe/news          server-sent events, as for /psubscribe and /monitor
 */
import type { Exchange } from '../../platform/http.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { JsonCommands } from './json-commands.ts';

export type Commands = readonly (readonly Slice[])[];

export interface Request {
  readonly kind: 'command' | 'pipeline' | 'transaction' | 'events';
  readonly commands: Commands;
}

/** JSON with strings as text, JSON with strings in base64, or the replies as they are. */
export type Format = 'text' | 'base64' | 'resp2';

const TOKEN_PARAMETER = '_token';
const STREAMING = /^(p?subscribe|monitor)$/i;

/** Throws a ReplyError. */
export function requestOf(target: string, body: Buffer): Request {
  const [path, query] = splitAt('?', target);
  const words = path === '/' ? [] : path.replace(/\/$/, '').split('/').slice(1);
  const only = words.length === 1 ? words[0] : undefined;
  if (words.length === 0) return { kind: 'command', commands: [new JsonCommands(body).one()] };
  if (only === 'pipeline') return { kind: 'pipeline', commands: new JsonCommands(body).many() };
  if (only === 'multi-exec') return { kind: 'transaction', commands: new JsonCommands(body).many() };
  const argv = words.map(decodeWord);
  // @upstash/redis subscribes with a body of `[]`, which is no channel.
  if (STREAMING.test(words[0])) return { kind: 'events', commands: [argv] };
  const options = parametersOf(query).filter(([name]) => name !== TOKEN_PARAMETER);
  const last = options.flat().map((word) => decodeWord(word.replaceAll('+', ' ')));
  return { kind: 'command', commands: [argv.concat(body.length > 0 ? [Slice.of(body)] : [], last)] };
}

/** Empty if there is none. */
export function tokenOf({ headers: { authorization }, target }: Exchange): string {
  if (authorization !== undefined) return /^bearer +(.*)/i.exec(authorization)?.[1] ?? '';
  const parameter = parametersOf(splitAt('?', target)[1]).find(([name]) => name === TOKEN_PARAMETER);
  return percentDecoded(parameter?.[1] ?? '');
}

/** Throws a ReplyError. A transaction is always answered in JSON. */
export function formatOf({ headers }: Exchange, { kind }: Request): Format {
  const format = String(headers['upstash-response-format'] ?? 'json').toLowerCase();
  const isBase64 = String(headers['upstash-encoding']).toLowerCase() === 'base64';
  if (format !== 'json' && format !== 'resp2') throw new ReplyError('ERR Upstash-Response-Format is json or resp2');
  if (format === 'json' || kind === 'transaction') return isBase64 ? 'base64' : 'text';
  if (isBase64) throw new ReplyError('ERR Upstash-Encoding does not apply to the resp2 format');
  return 'resp2';
}

/** Each is a name and a value, or a name alone. */
function parametersOf(query = ''): string[][] {
  return query.split('&').flatMap((parameter) => (parameter === '' ? [] : [splitAt('=', parameter)]));
}

function splitAt(separator: string, text: string): string[] {
  const at = text.indexOf(separator);
  return at === -1 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

function decodeWord(word: string): Slice {
  return Slice.from(percentDecoded(word));
}

/** To bytes, which need not be UTF-8. As in the URL standard, a `%` that begins no escape stands for itself. */
function percentDecoded(text: string): string {
  return text.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(Number.parseInt(digits, 16)));
}
