/** For a command that has done its part, but whose outcome is known only on a later turn of the event loop. */
import type { Call } from '../../engine/call.ts';
import type { ReplyError } from '../../util/reply-error.ts';

/** A transaction or a script cannot wait, and a client whose replies are off has nothing to wait for. */
export function mayReplyLater({ mayBlock, client }: Call): boolean {
  return mayBlock && client.replyMode === 'on';
}

/** Holds the client's next requests back until it has been told the error, or OK if there is none. */
export function replyLater({ engine, client }: Call, outcome: Promise<ReplyError | undefined>): void {
  client.suspensions++;
  void outcome.then((error) => {
    if (error !== undefined) engine.stats.countError(error.text);
    engine.output.push(client, (reply) => (error === undefined ? reply.ok() : reply.error(error.text)));
    engine.resume(client);
  });
}
