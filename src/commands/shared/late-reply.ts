/** For a command that has done its part, but whose outcome is known only on a later turn of the event loop. */
import type { Call } from '../../engine/call.ts';
import type { Reply } from '../../protocol/reply.ts';
import type { ReplyError } from '../../util/reply-error.ts';

/** A transaction or a script cannot wait, and a client whose replies are off has nothing to wait for. */
export function mayReplyLater({ mayBlock, client }: Call): boolean {
  return mayBlock && client.replyMode === 'on';
}

/** Holds the client's next requests back until it has been told the error or the string, or OK if there is neither. */
export function replyLater({ engine, client }: Call, outcome: Promise<ReplyError | string | undefined>): void {
  const isListening = client.replyMode === 'on';
  client.suspensions++;
  void outcome.then((result) => {
    if (typeof result === 'object') engine.stats.countError(result.text);
    if (isListening) engine.output.push(client, (reply) => write(reply, result));
    engine.resume(client);
  });
}

function write(reply: Reply, result: ReplyError | string | undefined): void {
  if (result === undefined) reply.ok();
  else if (typeof result === 'string') reply.bulk(result);
  else reply.error(result.text);
}
