/** Turns the engine's signals into a test's events. It listens to the engine only while the test listens to it. */
import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { ReplyReader, withErrors } from '../../protocol/read-reply.ts';
import { Reply } from '../../protocol/reply.ts';
import { Slice, toText } from '../../util/bytes/slice.ts';
import { messageOf } from '../../util/errors.ts';
import type { ReplyError } from '../../util/reply-error.ts';
import type { CommandEvent, EventName, ReplyEvent, ServerEvents } from './events.ts';
import type { FaultKind, Faults } from './faults.ts';
import type { Listeners } from './listeners.ts';

type Outcome = Pick<ReplyEvent, 'ran' | 'reply' | 'error'>;
type Request = Pick<Call, 'client' | 'caller' | 'argv' | 'db'>;

export class Observer {
  private readonly wanted = new Set<EventName>();
  /** Where in its client's buffer each running command's reply begins. */
  private readonly replyStarts = new WeakMap<Call, number>();
  /** The fault that has hit a client's request, until that request ends. */
  private readonly struck = new WeakMap<Client, { readonly name: string; readonly fault: FaultKind }>();

  constructor(
    private engine: Engine,
    private readonly faults: Faults,
    private readonly listeners: Listeners,
  ) {}

  attach(engine: Engine): void {
    this.engine = engine;
    for (const name of this.wanted) this.watch(name, true);
  }

  watch(name: EventName, isWanted: boolean): void {
    const { engine } = this;
    const how = isWanted ? 'on' : 'off';
    this.wanted[isWanted ? 'add' : 'delete'](name);
    if (name === 'command') {
      engine.commandStarting[how](this.reportStart);
      return;
    }
    engine.commandStarting[how](this.noteStart);
    engine.commandEnded[how](this.reportEnd);
    engine.commandRefused[how](this.reportRefusal);
    engine.blocking.unblocked[how](this.reportUnblocking);
    this.faults.struck[how](this.noteFault);
  }

  private readonly reportStart = (call: Call): void => {
    if (!this.engine.blocking.isBlocked(call.client)) this.emit('command', describe(call));
  };

  private readonly noteStart = (call: Call): void => {
    this.replyStarts.set(call, call.reply.length);
  };

  private readonly reportEnd = (call: Call): void => {
    const { buffer, length } = call.reply;
    const start = this.replyStarts.get(call);
    if (start !== undefined) this.report(call, outcomeOf(buffer.subarray(start, length)));
  };

  private readonly reportRefusal = (client: Client, argv: readonly Slice[], { text }: ReplyError): void => {
    this.report({ client, caller: client, argv, db: client.db }, { ran: false, error: toText(text) });
  };

  private readonly reportUnblocking = (client: Client, argv: readonly Slice[], write: (reply: Reply) => void): void => {
    const reply = new Reply();
    write(reply);
    this.report({ client, caller: client, argv, db: client.db }, outcomeOf(reply.take()));
  };

  private readonly noteFault = (call: Call, fault: FaultKind): void => {
    this.struck.set(call.client, { name: nameOf(call.argv), fault });
    if (fault === 'disconnect') this.report(call, { ran: false });
  };

  private report(request: Request, outcome: Outcome): void {
    const { id, name, user, transport } = request.caller;
    const event = describe(request);
    const hit = this.struck.get(request.client);
    const fault = hit?.name === event.name ? hit.fault : undefined;
    if (fault !== undefined) this.struck.delete(request.client);
    this.emit('reply', {
      ...event,
      argsBuffer: request.argv.slice(1).map((word) => Buffer.from(word.view())),
      client: { id, name: toText(name), user: toText(user), address: transport.address },
      ...outcome,
      ...(fault && { fault }),
    });
  }

  private emit<Name extends EventName>(name: Name, event: ServerEvents[Name]): void {
    for (const listener of this.listeners.take(name)) void Promise.resolve().then(() => listener(event));
  }
}

function describe({ client, argv, db }: Request): CommandEvent {
  const args = argv.slice(1).map((word) => word.view().toString());
  return { name: nameOf(argv), args, db: db.id, origin: client.origin };
}

function nameOf(argv: readonly Slice[]): string {
  return argv[0].view().toString().toUpperCase();
}

function outcomeOf(bytes: Buffer): Outcome {
  if (bytes.length === 0) return { ran: true };
  try {
    const reply = withErrors(new ReplyReader(Slice.of(bytes), 'text').read());
    return reply instanceof Error ? { ran: true, error: reply.message } : { ran: true, reply };
  } catch (error) {
    return { ran: true, error: `The reply cannot be made a JavaScript value: ${messageOf(error)}` };
  }
}
