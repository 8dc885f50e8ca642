/**
 * Each HTTP request is a client of its own, which connects, sends its commands and leaves. So nothing that it does to a
 * connection (SELECT, MULTI, AUTH, blocking) can reach another request, even one that comes over the same socket. It is
 * a network client like any other to the dispatcher, and meets the same faults, ACL rules and pauses.
 */
import type { Client, Transport } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { Authentication } from '../../engine/ports/authentication.ts';
import type { Exchange } from '../../platform/http.ts';
import type { Reply } from '../../protocol/reply.ts';
import { type Slice, widen } from '../../util/bytes/slice.ts';
import type { Commands } from './request.ts';

/** Small enough to come from Node's pool. A buffer of its own would be the dearest part of a request. */
const FIRST_REPLY_BYTES = 256;

export abstract class RequestClient implements Transport {
  readonly address: string;
  readonly localAddress: string;
  protected readonly client: Client;
  /** How many of the commands the dispatcher has taken. */
  protected taken = 0;
  /**
   * Dropped at the end. The `Map` of clients leaves its outgrown tables in V8's old generation, where they keep departed
   * clients alive until a full collection. Those must not hold on to Node's request and response.
   */
  private unanswered: Exchange | undefined;

  constructor(
    protected readonly engine: Engine,
    exchange: Exchange,
    protected commands: Commands,
  ) {
    this.unanswered = exchange;
    this.address = exchange.peer.address;
    this.localAddress = exchange.peer.localAddress;
    this.client = engine.connect('network', this);
  }

  get pendingInput(): number {
    return this.commands.length - this.taken;
  }

  /** The exchange answers for what it has been given, so a closing client need not wait for it. */
  get pendingOutput(): number {
    return 0;
  }

  /** Only for an open client. */
  protected get exchange(): Exchange {
    return this.unanswered as Exchange;
  }

  start(): void {
    const { engine, client } = this;
    engine.stats.connections++;
    if (!client.isAuthenticated) engine.service(Authentication).users.authenticateAsDefault(client);
    client.reply.buffer = widen(Buffer.allocUnsafe(FIRST_REPLY_BYTES));
    this.exchange.onAbandoned = () => engine.closeClient(client);
    engine.serve(client);
  }

  nextRequest(): readonly Slice[] | undefined {
    return this.pendingInput > 0 ? this.commands[this.taken++] : undefined;
  }

  abstract flush(reply: Reply): void;

  /** A client that the server closes, as a fault or CLIENT KILL does, takes its connection with it. */
  close(): void {
    this.unanswered?.drop();
    this.unanswered = undefined;
    this.commands = [];
    this.taken = 0;
  }

  /** After the response has been given. */
  protected leave(): void {
    this.unanswered = undefined;
    this.engine.closeClient(this.client);
  }
}
