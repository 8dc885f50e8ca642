/** The playground's server. It has a thread of its own, so that the page still responds while a long command runs. */
import { type SocketlessControls, startServer } from '../../embedded/socketless.ts';
import { Backend } from '../backend/backend.ts';
import type { Answer, Question } from './messages.ts';
import { SAMPLES } from './samples.ts';

async function start(): Promise<Backend> {
  const server = await startServer();
  await addSamples(server);
  return new Backend(() => server.engine);
}

/** A reset brings them back. */
async function addSamples(server: SocketlessControls): Promise<void> {
  for (const [name, ...args] of SAMPLES) await server.call(name, ...args);
  await server.call('CONFIG', 'RESETSTAT');
  server.checkpoint();
}

const starting = start();
// An uncaught error reaches the page, and a rejection does not.
starting.catch(reportError);

addEventListener('message', async ({ data: { id, request } }: MessageEvent<Question>) => {
  const response = await (await starting).handle(request);
  postMessage({ id, response } satisfies Answer);
});
