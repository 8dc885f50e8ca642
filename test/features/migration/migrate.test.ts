import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { EmbeddedClient } from '../../../src/embedded/client.ts';
import { observedServer } from '../../support/observed-server.ts';
import { testServer } from '../../support/server.ts';

/** A target that does only what the test makes it do. */
async function puppet() {
  const server = createServer((socket) => socket.on('error', () => socket.destroy()).resume());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { port: server.address().port, connected: once(server, 'connection').then(([socket]) => socket) };
}

test('keys move with their time to live, and their deletion is propagated', async () => {
  const [{ run, log }, target] = [await observedServer(), await testServer({ config: { requirepass: 'secret' } })];
  await run('SET text value EX 1000');
  await run('RPUSH list a b');
  expect(await run(`MIGRATE 127.0.0.1 ${target.port}  3 5000 AUTH secret KEYS text missing list`)).toBe('OK');
  expect([await run('DBSIZE'), log.at(-1)]).toEqual([0, 'DEL text list']);
  await target.call('AUTH', 'secret');
  await target.call('SELECT', 3);
  expect(await target.call('LRANGE', 'list', 0, -1)).toEqual(['a', 'b']);
  expect(await target.call('TTL', 'text')).toBeGreaterThan(900);
  expect(await run(`MIGRATE 127.0.0.1 ${target.port} text 0 5000`)).toBe('NOKEY');
});

test('a key that the target refuses stays, and COPY REPLACE leaves it on both', async () => {
  const [{ run }, target] = [await observedServer(), await testServer()];
  await run('MSET a 1 b 2');
  await target.call('SET', 'a', 'old');
  await expect(run(`MIGRATE 127.0.0.1 ${target.port}  0 5000 KEYS a b`)).rejects.toThrow('replied with error: BUSYKEY');
  await expect(run(`MIGRATE 127.0.0.1 ${target.port} a 99 5000 REPLACE`)).rejects.toThrow('out of range');
  expect(await run(`MIGRATE 127.0.0.1 ${target.port} a 0 5000 COPY REPLACE`)).toBe('OK');
  expect([await run('MGET a b'), await target.call('MGET', 'a', 'b')]).toEqual([
    ['1', null],
    ['1', '2'],
  ]);
});

test('no other command runs while the target is awaited, also inside a transaction', async () => {
  const [{ engine, run }, { port, connected }] = [await observedServer(), await puppet()];
  for (const line of ['SET n 5', 'MULTI', `MIGRATE 127.0.0.1 ${port} n 0 60000`, 'EXISTS n']) await run(line);
  const transaction = run('EXEC');
  const socket = await connected;
  const increment = new EmbeddedClient(engine).call(['INCR', 'n'], 'text');
  socket.write('+OK\r\n+OK\r\n');
  expect([await transaction, await increment]).toEqual([['OK', 0], 1]);
});

test.each([
  ['stays silent', () => undefined],
  ['hangs up', (socket) => socket.end('+OK\r\n')],
  ['speaks another protocol', (socket) => socket.write('HTTP/1.1 400\r\n')],
])('the key stays if the target %s', async (_, misbehave) => {
  const [{ run }, { port, connected }] = [await observedServer(), await puppet()];
  await run('SET key value');
  void connected.then(misbehave);
  await expect(run(`MIGRATE 127.0.0.1 ${port} key 0 50`)).rejects.toThrow('IOERR');
  expect(await run('GET key')).toBe('value');
});
