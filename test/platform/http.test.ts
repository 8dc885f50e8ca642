import { expect, onTestFinished, test } from 'vitest';
import { HttpServer } from '../../src/platform/http.ts';
import { rawSocket } from '../features/http/support.ts';

const REQUEST = 'GET / HTTP/1.1\r\nHost: x\r\n\r\n';
const PATIENCE_MS = 100;
const SOON = { timeout: 10_000 };

async function connectTo(serve, maxConnections = 10) {
  const server = await HttpServer.open({ port: 0, maxConnections, patienceMs: PATIENCE_MS }, serve);
  onTestFinished(() => server.close());
  return { server, socket: await rawSocket(server.port) };
}

test.each([
  ['nothing', ''],
  ['half its headers', 'POST / HTTP/1.1\r\nHo'],
  ['half its body', 'POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nhalf'],
])('a client that sends %s is closed', async (_, text) => {
  const bodies = [];
  const { socket } = await connectTo((exchange) => exchange.readBody(100, (body) => bodies.push(body)));
  socket.write(text);
  await expect.poll(() => socket.destroyed, SOON).toBe(true);
  expect(bodies).toEqual([]);
});

test('a client that leaves its response unread is closed', async () => {
  let isClosed = false;
  let isFirst = true;
  const { socket } = await connectTo((exchange) => {
    if (isFirst) exchange.respond(200, 'text/plain', Buffer.alloc(32 * 1024 * 1024));
    isFirst = false;
    exchange.onAbandoned = () => {
      isClosed = true;
    };
  });
  socket.pause().write(REQUEST + REQUEST);
  await expect.poll(() => isClosed, SOON).toBe(true);
});

test('a response may take as long as it likes', async () => {
  const { socket } = await connectTo((exchange) => {
    setTimeout(() => exchange.respond(200, 'text/plain', 'at last'), 3 * PATIENCE_MS);
  });
  socket.write(REQUEST);
  await expect.poll(() => socket.received, SOON).toContain('at last');
});

test('a quiet stream of events is kept alive by comments', async () => {
  const { socket } = await connectTo((exchange) => exchange.openEvents(() => undefined));
  socket.write(REQUEST);
  await expect.poll(() => socket.received.split(':\n\n').length, SOON).toBeGreaterThan(3);
});

test('connections beyond the limit are closed', async () => {
  const { server, socket } = await connectTo((exchange) => exchange.openEvents(() => undefined), 1);
  socket.write(REQUEST);
  const extra = await rawSocket(server.port);
  extra.write(REQUEST);
  await expect.poll(() => extra.destroyed, SOON).toBe(true);
  expect([socket.destroyed, extra.received]).toEqual([false, '']);
});
