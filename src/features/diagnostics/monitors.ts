/** The clients in MONITOR mode. While there are none, nothing here runs. */

import type { Call } from '../../engine/call.ts';
import type { Client } from '../../engine/client.ts';
import { Flag } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import { isPath } from '../../engine/locality.ts';
import { ReplyError } from '../../util/reply-error.ts';
import { LineWriter } from './monitor-line.ts';
import { redacted } from './redaction.ts';

const NO_KEYSPACE_ACCESS = new ReplyError("ERR Replica can't interact with the keyspace");
const TOUCHES_DATA = Flag.write | Flag.readonly | Flag.may_replicate;
/** A script shows before the commands that it calls, and a blocking command before it waits. */
const SHOWS_EARLY = Flag.skip_monitor | Flag.blocking;

export class Monitors {
  private readonly clients = new Set<Client>();
  private readonly lines = new LineWriter();

  constructor(private readonly engine: Engine) {
    engine.clientClosed.on(this.remove);
    engine.clientReset.on(this.remove);
    engine.describingClient.on((client, details) => {
      if (this.clients.has(client)) details.flags += 'O';
    });
  }

  /** False if the client is a monitor already. */
  add(client: Client): boolean {
    if (this.clients.has(client)) return false;
    this.clients.add(client);
    client.isMonitor = true;
    this.engine.commandStarting.on(this.showEarly);
    this.engine.commandEnded.on(this.showLate);
    this.engine.guards.set('monitoring', (call) =>
      call.client.isMonitor && call.flags & TOUCHES_DATA ? NO_KEYSPACE_ACCESS : undefined,
    );
    return true;
  }

  private readonly remove = (client: Client): void => {
    client.isMonitor = false;
    if (!this.clients.delete(client) || this.clients.size > 0) return;
    this.engine.commandStarting.off(this.showEarly);
    this.engine.commandEnded.off(this.showLate);
    this.engine.guards.set('monitoring', undefined);
  };

  private readonly showEarly = (call: Call): void => {
    if (call.command.flags & SHOWS_EARLY) this.show(call);
  };

  private readonly showLate = (call: Call): void => {
    if (!(call.command.flags & SHOWS_EARLY)) this.show(call);
  };

  private show(call: Call): void {
    const { engine } = this;
    const { client, command } = call;
    if (command.flags & Flag.admin || call.caller.origin === 'aof') return;
    if (command.flags & Flag.skip_monitor && command.group !== 'scripting') return;
    // A woken command has shown already.
    if (engine.blocking.isBlocked(client)) return;
    const words = redacted(call);
    const heading = `${(engine.clock.now() / 1000).toFixed(3)}000 [${client.db.id} ${sourceOf(client)}]`;
    for (const monitor of this.clients) engine.output.push(monitor, (reply) => this.lines.write(reply, heading, words));
  }
}

function sourceOf({ origin, transport: { address } }: Client): string {
  if (origin === 'script') return 'lua';
  return isPath(address) ? `unix:${address.replace(/:0$/, '')}` : address;
}
