/** A request with one response: a command, a pipeline or a transaction. */
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { needsConnection } from '../../engine/single-reply.ts';
import type { Exchange } from '../../platform/http.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { MB } from '../../util/numbers/units.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { isFailure, JsonReplies } from './json-replies.ts';
import { JSON_TYPE, refuse, Status } from './refusal.ts';
import type { Format, Request } from './request.ts';
import { RequestClient } from './request-client.ts';

/** As RESP. Escapes can make JSON six times as long, and that must still fit in a string. */
export const MAX_RESPONSE_BYTES = 64 * MB;

const RESP_TYPE = 'application/octet-stream';
const MULTI = [Slice.from('MULTI')];
const EXEC = [Slice.from('EXEC')];

export class Batch extends RequestClient {
  private readonly kind: Request['kind'];
  /** The JSON of each reply so far. */
  private readonly outcomes: string[] = [];
  private readonly rawReplies: Buffer[] = [];
  private replyBytes = 0;
  /** How many changes the data had seen after the latest command. Clients send it back to read their own writes. */
  private syncToken = 0;

  constructor(
    engine: Engine,
    exchange: Exchange,
    { kind, commands }: Request,
    private readonly format: Format,
  ) {
    super(engine, exchange, kind === 'transaction' ? [MULTI, ...commands, EXEC] : commands);
    this.kind = kind;
  }

  override nextRequest(): readonly Slice[] | undefined {
    const { client } = this;
    this.syncToken = this.engine.store.dirty;
    // If MULTI was refused, the commands would run one by one.
    if (this.kind === 'transaction' && this.taken === 1 && client.transaction === undefined) this.commands = [MULTI];
    while (this.replyBytes + client.reply.length <= MAX_RESPONSE_BYTES) {
      const argv = super.nextRequest();
      const refusal = argv && this.refusalOf(argv);
      if (argv === undefined || refusal === undefined) return argv;
      this.engine.dispatcher.reject(client, undefined, argv, refusal);
    }
    return undefined;
  }

  flush(reply: Reply): void {
    const { outcomes, commands, format } = this;
    const bytes = reply.take();
    this.replyBytes += bytes.length;
    if (this.replyBytes > MAX_RESPONSE_BYTES) {
      refuse(this.exchange, Status.badRequest, `ERR max response size exceeded. Limit: ${MAX_RESPONSE_BYTES} bytes`);
      this.leave();
      return;
    }
    if (format === 'resp2') this.rawReplies.push(Buffer.from(bytes));
    for (const replies = new JsonReplies(bytes, format === 'base64'); !replies.isDone; ) {
      outcomes.push(commands[outcomes.length] === EXEC ? replies.outcomes() : replies.outcome());
    }
    if (outcomes.length === commands.length) this.respond();
  }

  /** HELLO would change the replies' form, and what is not queued would end a transaction halfway. */
  private refusalOf(argv: readonly Slice[]): ReplyError | undefined {
    const command = this.engine.commands.find(argv);
    if (command === undefined || argv === MULTI || argv === EXEC) return undefined;
    const endsTransaction = this.kind === 'transaction' && (command.flags & Flag.unqueued) !== 0;
    if (!endsTransaction && !needsConnection(command.name) && command.name !== 'hello') return undefined;
    const place = endsTransaction ? 'a transaction' : 'this kind of request';
    return new ReplyError(`ERR Command "${command.name.toUpperCase().replace('|', ' ')}" is not allowed in ${place}`);
  }

  /** A transaction that was discarded is answered with the first error, which is the cause. */
  private respond(): void {
    const { outcomes, exchange } = this;
    const failure = this.kind === 'pipeline' ? undefined : outcomes.find(isFailure);
    const status = failure === undefined ? Status.ok : Status.badRequest;
    const json = this.kind === 'pipeline' ? `[${outcomes.join()}]` : (failure ?? outcomes[outcomes.length - 1]);
    const [type, body] = this.format === 'resp2' ? [RESP_TYPE, Buffer.concat(this.rawReplies)] : [JSON_TYPE, json];
    exchange.respond(status, type, body, { 'upstash-sync-token': this.syncToken });
    this.engine.stats.outputBytes += body.length;
    this.leave();
  }
}
