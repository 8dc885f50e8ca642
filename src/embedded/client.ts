import Denque from 'denque';
import type { Client, Transport } from '../engine/client.ts';
import { Flag } from '../engine/command.ts';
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
/** The last two are those of scripts and of transactions. */
const ON_DATA = Flag.write | Flag.readonly | Flag.may_replicate | Flag.unqueued;
const CALLS_PER_TURN = 64;
const LONGEST_COPIED_BY_HAND = 48;

/**
 * The connection behind `server.call`: a client like any other, without the socket.
 *
 * A turn of the event loop takes longer than most commands, so a command on the data is answered without waiting for one.
 * Every so many still wait, or a loop of calls would starve the timers and the sockets.
 */
export class EmbeddedClient implements Transport {
  readonly address = 'embedded:0';
  readonly localAddress = 'embedded:0';
  readonly pendingOutput = 0;
  private readonly queued = new Denque<Request>();
  private callCount = 0;
  private running: Request | undefined = undefined;
  private client: Client | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  get pendingInput(): number {
    return this.queued.length;
  }

  call(words: readonly Argument[], strings: Request['strings']): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.engine.isStopped) throw new Error('The server is closed');
      const argv: Slice[] = new Array(words.length);
      for (let i = 0; i < words.length; i++) argv[i] = bytesOf(words[i]);
      const command = this.engine.commands.find(argv);
      const flags = command?.flags ?? 0;
      const isOnData = (flags & ON_DATA) !== 0 && (flags & (Flag.admin | Flag.pubsub)) === 0;
      if (!isOnData && needsConnection(command?.name ?? ''))
        throw new Error(`${command?.name.toUpperCase()} does not give one reply: use a client`);
      this.queued.push({ argv, strings, resolve, reject });
      this.client ??= this.engine.connect('embedded', this);
      this.engine.serve(this.client);
      if (isOnData && !this.engine.dispatcher.isMidCommand && ++this.callCount % CALLS_PER_TURN !== 0)
        this.engine.output.flushEarly();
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
    const bytes = new Slice(reply.buffer, 0, reply.length);
    const request = this.running;
    reply.length = 0;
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
  if (typeof word === 'string') return utf8Of(word);
  if (typeof word === 'number' || typeof word === 'bigint') return Slice.from(word);
  if (isUint8Array(word)) {
    const bytes = Slice.allocate(word.length);
    bytes.buffer.set(word, bytes.start);
    return bytes;
  }
  throw new TypeError(`An argument is a string, a number, a bigint or bytes, not ${inspect(word)}`);
}

/** The UTF-8 of ASCII is its byte string, and a short one is copied in less time than a call into Node takes. */
function utf8Of(text: string): Slice {
  if (text.length <= LONGEST_COPIED_BY_HAND) {
    const copy = Slice.allocate(text.length);
    const { buffer, start } = copy;
    let bits = 0;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      buffer[start + i] = code;
      bits |= code;
    }
    if (bits < 0x80) return copy;
  }
  const bytes = Slice.allocate(Buffer.byteLength(text));
  bytes.buffer.write(text, bytes.start, bytes.length);
  return bytes;
}

/** A reply may be nested too deeply, or be too long for a string. That fails one call, not the process. */
function settle({ strings, resolve, reject }: Request, bytes: Slice): void {
  try {
    const result = withErrors(new ReplyReader(bytes, strings).read());
    if (result instanceof Error) reject(result);
    else resolve(result);
  } catch (error) {
    reject(new Error(`The reply cannot be made a JavaScript value: ${messageOf(error)}`));
  }
}
