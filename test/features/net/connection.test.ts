import { Duplex } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { Connections } from '../../../src/features/net/connections.ts';
import { encodeRequest } from '../../support/resp.ts';
import { MB, networkedServer } from './support.ts';

describe('bad input', () => {
  test('a malformed request is answered after those before it, and ends only its own connection', async () => {
    const { dial } = await networkedServer();
    const [bad, other] = [await dial(), await dial()];
    bad.write('SET k "a b"\r\n*1\r\n$-1\r\nDEL k\r\n');
    await bad.closed;
    expect(bad.frames.map(({ raw }) => raw)).toEqual(['+OK\r\n', '-ERR Protocol error: invalid bulk length\r\n']);
    expect(await other.call('GET', 'k')).toBe('$3\r\na b\r\n');
  });

  test.each(['POST / HTTP/1.1', 'PUT / HTTP/1.1\r\nhOsT: localhost'])(
    'HTTP is dropped unanswered: %j',
    async (head) => {
      const { dial, run } = await networkedServer();
      const client = await dial();
      client.write(`${head}\r\n\r\nSET k v\r\n`);
      await client.closed;
      expect(client.frames).toEqual([]);
      expect(await run('GET k')).toBe(null);
    },
  );

  const half = 'x'.repeat(MB / 2);
  test.each([
    ['one request', [['SET', 'k', half.repeat(4)]]],
    ['a transaction', [['MULTI'], ...Array(5).fill(['SET', 'k', half])]],
    ['requests behind a blocked one', [['BLPOP', 'list', '0'], ...Array(5).fill(['SET', 'k', half])]],
  ])('the query buffer limit covers %s', async (_, requests) => {
    const { dial, run, engine } = await networkedServer({ 'client-query-buffer-limit': '1mb' });
    const client = await dial();
    client.write(requests.map(encodeRequest).join(''));
    await client.closed;
    expect(engine.stats.inputLimitDisconnections).toBe(1);
    expect(await run('GET k')).toBe(null);
  });

  test('before AUTH, a long argument is refused at its length', async () => {
    const client = await (await networkedServer({ requirepass: 'secret' })).dial();
    client.write('*1\r\n$16385\r\n');
    expect(await client.read()).toBe('-ERR Protocol error: unauthenticated bulk length\r\n');
  });
});

describe('a client that has stopped sending', () => {
  test('gets its replies, and an unfinished request is forgotten', async () => {
    const client = await (await networkedServer()).dial();
    client.socket.end('PING\r\nECHO a\r\n*2\r\n$3\r\nGET');
    await client.closed;
    expect(client.frames.map(({ raw }) => raw)).toEqual(['+PONG\r\n', '$1\r\na\r\n']);
  });

  test('leaves at once if it is blocked, and takes nothing', async () => {
    const { dial, run } = await networkedServer();
    const client = await dial();
    client.socket.end('PING\r\nBLPOP list 0\r\nSET k v\r\n');
    await client.closed;
    expect(client.frames.map(({ raw }) => raw)).toEqual(['+PONG\r\n']);
    expect([await run('RPUSH list a'), await run('LLEN list'), await run('GET k')]).toEqual([1, 1, null]);
  });

  test('is answered once a suspension ends', async () => {
    const { pair, engine } = await networkedServer();
    const [client, served] = await pair();
    served.suspensions++;
    client.socket.end('PING\r\n');
    await expect.poll(() => served.transport.socket.readableEnded).toBe(true);
    engine.resume(served);
    await client.closed;
    expect(client.frames.map(({ raw }) => raw)).toEqual(['+PONG\r\n']);
  });
});

describe('the input buffer', () => {
  test('is reused, unless it has grown large', async () => {
    const [client, served] = await (await networkedServer()).pair();
    await client.call('ECHO', 'x'.repeat(1000));
    const { spareInput } = served.transport;
    expect(spareInput).toBeGreaterThan(1000);
    for (let i = 0; i < 50; i++) expect(await client.call('ECHO', `${i}`.padEnd(100))).toContain(`\n${i} `);
    expect(served.transport.spareInput).toBe(spareInput);
    await client.call('SET', 'k', 'x'.repeat(MB));
    await expect.poll(() => served.transport.spareInput).toBe(0);
    await client.call('SET', 'k', 'x'.repeat(9 * MB));
    expect(served.transport.spareInput).toBe(0);
  });

  test('keeps the requests that wait behind a blocked one, while more arrive', async () => {
    const { pair, run, engine } = await networkedServer();
    const [client, served] = await pair();
    await client.call('ECHO', 'x'.repeat(1000));
    client.write(encodeRequest(['BLPOP', 'list', '0']) + encodeRequest(['ECHO', 'first']));
    await expect.poll(() => engine.blocking.clientCount).toBe(1);
    client.send('ECHO', 'y'.repeat(200));
    await expect.poll(() => served.transport.pendingInput).toBeGreaterThan(200);
    await run('RPUSH list a');
    await client.read();
    expect([await client.read(), await client.read()]).toEqual(['$5\r\nfirst\r\n', `$200\r\n${'y'.repeat(200)}\r\n`]);
  });
});

describe('admission', () => {
  test('a connection beyond maxclients is told so, and a place that is freed can be taken', async () => {
    const { dial, engine } = await networkedServer({ maxclients: 1 });
    const first = await dial();
    await first.call('PING');
    const second = await dial();
    expect(await second.read()).toBe('-ERR max number of clients reached\r\n');
    await second.closed;
    await first.call('QUIT');
    await first.closed;
    expect(await (await dial()).call('PING')).toBe('+PONG\r\n');
    expect(engine.stats.rejectedConnections).toBe(1);
  });

  test.each([
    ['192.0.2.1', {}, '-DENIED'],
    ['2001:db8::1', {}, '-DENIED'],
    [undefined, {}, '-DENIED'],
    ['192.0.2.1', { requirepass: 'secret' }, '-NOAUTH'],
    ['192.0.2.1', { 'protected-mode': false }, '+PONG'],
    ['127.0.0.2', {}, '+PONG'],
    ['::1', {}, '+PONG'],
  ])('protected mode answers a peer at %s under %j with %s', async (remoteAddress, directives, start) => {
    const { engine } = await networkedServer(directives);
    const answer = await new Promise((resolve) => {
      const write = (bytes, _, done) => done(resolve(String(bytes)));
      const socket = Object.assign(new Duplex({ read: () => undefined, write }), { remoteAddress, remotePort: 1 });
      socket.destroySoon = socket.destroy;
      engine.service(Connections).admit(socket);
      socket.push('PING\r\n');
    });
    expect(answer.split(/\s/)[0]).toBe(start);
  });
});

describe('idle clients', () => {
  test('timeout closes them, but not subscribers, blocked clients or active ones', async () => {
    const { pair, pass, engine } = await networkedServer({ timeout: 10 });
    const pairs = [await pair(), await pair(), await pair(), await pair()];
    const [, subscriber, blocked, active] = pairs.map(([client]) => client);
    await subscriber.call('SUBSCRIBE', 'news');
    blocked.send('BLPOP', 'list', '0');
    await expect.poll(() => engine.blocking.clientCount).toBe(1);
    pass(9000);
    await active.call('PING');
    pass(2000);
    expect(pairs.map(([, served]) => served.state)).toEqual(['closed', 'open', 'open', 'open']);
  });

  test('give their buffers back', async () => {
    const { pair, pass } = await networkedServer();
    const [client, served] = await pair();
    await client.call('ECHO', 'x'.repeat(20_000));
    expect(served.memoryUsage).toBeGreaterThan(40_000);
    pass(3000);
    expect(served.memoryUsage).toBe(0);
    expect(await client.call('PING')).toBe('+PONG\r\n');
  });
});

test('maxmemory-clients closes the largest client that may be evicted', async () => {
  const { pair, pass, run } = await networkedServer({ 'maxmemory-clients': '1mb' });
  const pairs = [await pair(), await pair(), await pair()];
  pairs[2][1].isEvictable = false;
  for (const [client] of pairs.slice(1)) client.write(`*1\r\n$${3 * MB}\r\n${'x'.repeat(2 * MB)}`);
  await expect.poll(() => pairs[2][1].memoryUsage).toBeGreaterThan(2 * MB);
  await pairs[1][0].closed;
  pass(100);
  expect(pairs.map(([, served]) => served.state)).toEqual(['open', 'closed', 'open']);
  expect(await run('INFO stats')).toContain('evicted_clients:1\r\n');
});
