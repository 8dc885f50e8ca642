/** What a connection can tell a node about the requests that follow. */
import type { Call } from '../../engine/call.ts';
import { command } from '../../engine/command.ts';
import { Router, type Session } from './router.ts';

export const asking = command({
  syntax: 'ASKING',
  summary: 'Says that the next command follows an ASK, so a node that is importing its slot should serve it.',
  since: '3.0.0',
  arity: 1,
  flags: ['fast'],
  categories: ['connection'],
  run(call) {
    const session = sessionOf(call);
    // Queued in a transaction, it would apply to a command that is over by the time the next one arrives.
    session.willAsk = call.parent === undefined;
    call.reply.ok();
  },
});

export const readonly = command({
  syntax: 'READONLY',
  summary: "Lets the connection read from a cluster's replica, whose data may lag.",
  since: '3.0.0',
  arity: 1,
  flags: ['loading', 'stale', 'fast'],
  categories: ['connection'],
  run(call) {
    sessionOf(call).readsReplicas = true;
    call.reply.ok();
  },
});

export const readwrite = command({
  ...readonly.spec,
  syntax: 'READWRITE',
  summary: "Undoes READONLY: a cluster's replica sends the connection to the primary again.",
  run(call) {
    sessionOf(call).readsReplicas = false;
    call.reply.ok();
  },
});

function sessionOf({ engine, client }: Call): Session {
  return engine.service(Router).sessionOf(client);
}
