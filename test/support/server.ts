import { onTestFinished } from 'vitest';
import { startServer } from '../../src/index.ts';
import { RawClient } from './raw-client.ts';

/** An embedded server that is closed when the test ends. */
export async function testServer(options?) {
  const server = await startServer(options);
  onTestFinished(() => server.close());
  return server;
}

/** A raw connection that is closed when the test ends. */
export async function rawClient({ port }) {
  const client = await RawClient.connect(port);
  onTestFinished(() => client.close());
  return client;
}
