import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { freePort } from '../../support/redis-process.ts';
import { encodeRequest } from '../../support/resp.ts';
import { countRemainingBytes, MB, networkedServer } from './support.ts';

/** A server as the command starts it. */
async function commandServer(directives = {}) {
  const own = { port: await freePort(), bind: '127.0.0.1', save: '', dir: folderWith() };
  return networkedServer({ ...own, ...directives }, { file: undefined, lines: [] });
}

test("only the command's sockets read past Node's streams", async () => {
  const listeners = async (server) => (await server.pair())[1].transport.socket.listenerCount('data');
  expect([await listeners(await commandServer()), await listeners(await networkedServer())]).toEqual([0, 1]);
});

test('clients whose requests arrive in turns and in pieces each get their own back', async () => {
  const { pair } = await commandServer();
  const pairs = [await pair(), await pair()];
  const words = ['a', 'b'].map((letter) => letter.repeat(300_000));
  for (let at = 0; at < 400_000; at += 100_000) {
    for (const [i, [client, served]] of pairs.entries()) {
      const piece = encodeRequest(['ECHO', words[i]]).slice(at, at + 100_000);
      const total = served.inputBytes + piece.length;
      client.write(piece);
      await expect.poll(() => served.inputBytes, { interval: 1 }).toBe(total);
    }
  }
  for (const [i, [client]] of pairs.entries())
    expect((await client.read()) === `$300000\r\n${words[i]}\r\n`).toBe(true);
});

test('a client that writes a huge pipeline and stops sending gets every reply', async () => {
  const client = await (await commandServer()).dial();
  client.socket.pause();
  await new Promise((resolve) => client.socket.end(encodeRequest(['ECHO', 'x'.repeat(MB)]).repeat(20), resolve));
  expect(await countRemainingBytes(client)).toBe(20 * (`$${MB}\r\n\r\n`.length + MB));
});

test('a client is known by its address, and forgotten when it resets', async () => {
  const { pair, engine } = await commandServer();
  const [client, served] = await pair();
  expect(served.transport.address).toBe(`127.0.0.1:${client.socket.localPort}`);
  client.socket.resetAndDestroy();
  await expect.poll(() => engine.clients.has(served.id)).toBe(false);
});

test('a connection beyond maxclients is told so, even if it has begun to send', async () => {
  const { dial } = await commandServer({ maxclients: 1 });
  await (await dial()).call('PING');
  expect(await (await dial()).call('PING')).toBe('-ERR max number of clients reached\r\n');
});

test.skipIf(process.platform === 'win32')('a Unix socket is served, and closing ends its connections', async () => {
  const path = join(folderWith(), 's');
  const { dial, network } = await commandServer({ unixsocket: path });
  const client = await dial({ path, port: undefined });
  expect(await client.call('PING')).toBe('+PONG\r\n');
  await network.close();
  await client.closed;
  await expect(client.read()).rejects.toThrow('closed');
});
