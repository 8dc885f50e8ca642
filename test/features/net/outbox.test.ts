import { expect, test } from 'vitest';
import { HIGH_WATER_BYTES, PUSH_ALLOWANCE_BYTES } from '../../../src/features/net/outbox.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { encodeRequest } from '../../support/resp.ts';
import { countRemainingBytes, MB, networkedServer } from './support.ts';

const VALUE = 'x'.repeat(MB);
const REPLY_BYTES = `$${MB}\r\n\r\n`.length + MB;

/** A server with a megabyte at `big`, and a client that does not read. */
async function stalled(directives?, ...firstRequest) {
  const server = await networkedServer(directives);
  await server.run(`SET big ${VALUE}`);
  const [client, served] = await server.pair();
  if (firstRequest.length > 0) await client.call(...firstRequest);
  client.socket.pause();
  return { ...server, client, served, pending: () => served.transport.outbox.pendingBytes };
}

test('a client that does not read has its commands held back, and later gets every reply', async () => {
  const { client, served, pending, run } = await stalled();
  client.socket.end('GET big\r\n'.repeat(60));
  await expect.poll(pending).toBeGreaterThan(0);
  expect(await run('PING')).toBe('PONG');
  expect(pending()).toBeLessThan(HIGH_WATER_BYTES + 2 * MB);
  expect(served.transport.pendingInput).toBeGreaterThan(0);
  expect(await countRemainingBytes(client)).toBe(60 * REPLY_BYTES);
});

test('a client may write a whole huge pipeline before it reads', async () => {
  const { client } = await stalled();
  await new Promise((resolve) => client.socket.end(encodeRequest(['ECHO', VALUE]).repeat(40), resolve));
  expect(await countRemainingBytes(client)).toBe(40 * REPLY_BYTES);
});

test('replies that pile up behind a slow reader keep their bytes and their order', async () => {
  const { client, served } = await stalled();
  const words = [];
  const echo = (count) => {
    for (let i = 0; i < count; i++) {
      words.push(String(words.length).padEnd(4000, '.'));
      client.send('ECHO', words.at(-1));
    }
    const isSettled = () => served.commandCount >= words.length || served.transport.pendingOutput > 0;
    return expect.poll(isSettled, { timeout: 30_000 }).toBe(true);
  };
  // How much the system's own buffers take differs from one to the next.
  while (served.transport.pendingOutput === 0 && words.length < 30_000) await echo(1000);
  expect(served.transport.pendingOutput).toBeGreaterThan(0);
  await echo(1000);
  client.socket.resume();
  for (const word of words) expect((await client.read()) === `$4000\r\n${word}\r\n`).toBe(true);
});

test('QUIT waits for the replies before it to be read', async () => {
  const { client } = await stalled();
  client.write(`${'GET big\r\n'.repeat(7)}QUIT\r\n`);
  expect(await countRemainingBytes(client)).toBe(7 * REPLY_BYTES + '+OK\r\n'.length);
});

test('the hard limit stops a single reply as it is written', async () => {
  const { client, engine } = await stalled({ 'client-output-buffer-limit': 'normal 2mb 0 0' });
  client.send('MGET', ...Array(5000).fill('big'));
  expect(await countRemainingBytes(client)).toBe(0);
  expect(engine.stats.outputLimitDisconnections).toBe(1);
});

test('a subscriber is closed at the hard limit of its class', async () => {
  const { run, engine } = await stalled({ 'client-output-buffer-limit': 'pubsub 2mb 0 0' }, 'SUBSCRIBE', 'news');
  let delivered = 0;
  while (delivered < 100 && (await run(`PUBLISH news ${VALUE}`)) === 1) delivered++;
  expect(delivered).toBeLessThan(30);
  expect(engine.stats.outputLimitDisconnections).toBe(1);
});

test('the soft limit closes a client only after its seconds', async () => {
  const { client, served, pending, pass } = await stalled({ 'client-output-buffer-limit': 'normal 0 1mb 5' });
  client.write('GET big\r\n'.repeat(30));
  await expect.poll(pending).toBeGreaterThan(10 * MB);
  pass(0);
  pass(5000);
  expect(served.state).toBe('open');
  pass(1);
  expect(served.state).toBe('closed');
});

test('pushes to a client without a limit have a ceiling too', async () => {
  const { served, engine } = await stalled();
  const message = Slice.from(VALUE);
  let pushed = 0;
  for (; served.state === 'open' && pushed < 2 * PUSH_ALLOWANCE_BYTES; pushed += MB) {
    engine.output.push(served, (reply) => reply.bulk(message));
    engine.output.flush();
  }
  expect(served.state).toBe('closed');
  expect(pushed).toBeGreaterThan(PUSH_ALLOWANCE_BYTES);
});

test('a pipeline with large replies runs to its end in batches', async () => {
  const { dial, run, engine } = await networkedServer();
  await run(`SET wide ${'w'.repeat(50_000)}`);
  const client = await dial();
  const flushes = [];
  engine.output.beforeFlush.on(() =>
    flushes.push(Math.max(...[...engine.clients.values()].map((c) => c.reply.length))),
  );
  client.socket.end('GET wide\r\nINCR n\r\n'.repeat(40));
  await client.closed;
  expect(client.frames.filter((_, i) => i % 2).map(({ raw }) => raw)).toEqual(
    Array.from({ length: 40 }, (_, i) => `:${i + 1}\r\n`),
  );
  expect(Math.max(...flushes)).toBeLessThan(200_000);
});
