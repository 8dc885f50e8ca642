/**
 * The MIGRATE that is under way. Redis simply blocks on its socket. Node cannot, so the command gives the event loop
 * its turns, and every other request is held until it is over. To clients that is the same.
 */
import type { Client } from '../../engine/client.ts';
import type { Unfinished } from '../../engine/command.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Exchange } from './migration-target.ts';

export class Migrations {
  private current: Exchange | undefined = undefined;

  constructor(private readonly engine: Engine) {}

  /** Holds other clients from now on. That is outside the generator, whose body runs only at its first `next`. */
  awaitExclusively(exchange: Exchange, conclude: () => void): Unfinished {
    const held: Client[] = [];
    this.current = exchange;
    this.engine.guards.set('busy', ({ client }) => {
      held.push(client);
      return 'hold';
    });
    return this.releaseAfter(exchange, held, conclude);
  }

  abort(): void {
    this.current?.abort();
  }

  private *releaseAfter(exchange: Exchange, held: readonly Client[], conclude: () => void): Unfinished {
    while (!exchange.isOver) yield;
    this.current = undefined;
    this.engine.guards.set('busy', undefined);
    for (const client of held) this.engine.resume(client);
    conclude();
  }
}
