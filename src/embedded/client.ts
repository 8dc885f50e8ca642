import Denque from 'denque';
import type { Client, Transport } from '../engine/client.ts';
import type { Engine } from '../engine/engine.ts';
import { needsConnection } from '../engine/single-reply.ts';
import { inspect, isUint8Array } from '../platform/inspect.ts';
import { ReplyReader, withErrors } from '../protocol/read-reply.ts';
import type { Reply } from '../protocol/reply.ts';
import { Slice } from '../util/bytes/slice.ts';
import { messageOf } from '../util/errors.ts';

export type Argument = string | number | bigint | Uint8Array;

interface Request {
  readonly argv: readonly Slice[];
  readonly strings: 'text' | 'buffers';
  readonly resolve: (reply: unknown) => void;
  readonly reject: (error: Error) => void;
}

const KEPT_BUFFER_BYTES = 128 * 1024;
/** Its UTF-8 is its byte string, which is quicker to copy. */
const SHORT_ASCII = /^[ -~]{0,32}$/;

/** The connection behind `server.call`: a client like any other, without the socket. */
export class EmbeddedClient implements Transport {
  readonly address = 'embedded:0';
  readonly localAddress = 'embedded:0';
  readonly pendingOutput = 0;
  private readonly queued = new Denque<Request>();
  private running: Request | undefined = undefined;
  private client: Client | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  get pendingInput(): number {
    return this.queued.length;
  }

  call(words: readonly Argument[], strings: Request['strings']): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.engine.isStopped) throw new Error('The server is closed');
      const argv = words.map(bytesOf);
      const name = this.engine.commands.find(argv)?.name ?? '';
      if (needsConnection(name)) throw new Error(`${name.toUpperCase()} does not give one reply: use a client`);
      this.queued.push({ argv, strings, resolve, reject });
      this.client ??= this.engine.connect('embedded', this);
      this.engine.serve(this.client);
    });
  }

  /** The next call gets a new connection. Calls under way fail, unless it is such a call that asked for the reset. */
  reset(): void {
    const isAsking = this.running !== undefined && this.client?.lastCommand?.name === 'resplica|reset';
    if (this.client !== undefined && !isAsking) this.engine.closeClient(this.client);
  }

  /** One at a time, so that each reply belongs to a known request. */
  nextRequest(): readonly Slice[] | undefined {
    if (this.running !== undefined) return undefined;
    this.running = this.queued.shift();
    return this.running?.argv;
  }

  flush(reply: Reply): void {
    const bytes = reply.take();
    const request = this.running;
    if (reply.buffer.length > KEPT_BUFFER_BYTES) reply.release();
    this.running = undefined;
    if (request === undefined) return;
    settle(request, bytes);
    // Not during the flush: the next command might answer a blocked client, whose reply would leave before the AOF.
    if (this.queued.length > 0) void Promise.resolve().then(() => this.client && this.engine.serve(this.client));
  }

  close(): void {
    for (const request of [this.running, ...this.queued.toArray()])
      request?.reject(new Error('The connection is closed'));
    this.queued.clear();
    this.running = this.client = undefined;
  }
}

/** A test that stored `undefined` or `[object Object]` by mistake would fail far from the cause. */
function bytesOf(word: Argument): Slice {
  if (typeof word === 'string') return SHORT_ASCII.test(word) ? Slice.from(word) : Slice.of(Buffer.from(word));
  if (typeof word === 'number' || typeof word === 'bigint') return Slice.from(word);
  if (isUint8Array(word)) return Slice.of(Buffer.from(word));
  throw new TypeError(`An argument is a string, a number, a bigint or bytes, not ${inspect(word)}`);
}

/** A reply may be nested too deeply for the stack, or be too long for a string. That fails one call, not the process. */
function settle({ strings, resolve, reject }: Request, bytes: Buffer): void {
  try {
    const result = withErrors(new ReplyReader(bytes, strings).read());
    if (result instanceof Error) reject(result);
    else resolve(result);
  } catch (error) {
    reject(new Error(`The reply cannot be made a JavaScript value: ${messageOf(error)}`));
  }
}
