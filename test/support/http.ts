import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** An HTTP server on a free loopback port, which is closed when the test ends. */
export async function httpServer(handler?) {
  const http = createServer(handler).listen(0, '127.0.0.1');
  await once(http, 'listening');
  onTestFinished(() => {
    http.close();
    http.closeAllConnections();
  });
  return { http, url: `http://127.0.0.1:${http.address().port}` };
}
