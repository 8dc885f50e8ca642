import { setImmediate, setTimeout } from '../../platform/real-time.ts';
import type { ServerControls } from '../api.ts';

/** A client that is connecting takes up to this many turns of the event loop to send its next command. */
const QUIET_TURNS = 4;
/** An application that polls is never quiet. */
const MOST_TURNS = 200;
/** Among Node's active resources, a lookup, a connect or a file read. ioredis 5 reads a file in its handshake. */
const REQUEST = /Req|ConnectWrap/;

/** Lets commands that nobody awaits arrive, so that they count for the hook or the test that sent them. */
export async function settle(server: ServerControls): Promise<void> {
  let quietTurns = 0;
  const startOver = (): void => {
    quietTurns = 0;
  };
  server.on('command', startOver);
  for (let turn = 0; turn < MOST_TURNS && quietTurns++ < QUIET_TURNS; turn++) {
    const isWaiting = process.getActiveResourcesInfo().some((kind) => REQUEST.test(kind));
    if (isWaiting) startOver();
    await new Promise((resolve) => (isWaiting ? setTimeout(resolve, 1) : setImmediate(resolve)));
  }
  server.off('command', startOver);
}
