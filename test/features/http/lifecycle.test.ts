import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../../src/index.ts';
import { httpServer } from '../../support/http.ts';
import { rawClient, testServer } from '../../support/server.ts';
import { upstash } from './support.ts';

const PONG = [200, { result: 'PONG' }];
const SCRIPT = '#!lua flags=no-writes,allow-key-locking\nreturn 1';
const LIBRARY = `#!lua name=lib
redis.register_function{function_name='f', callback=function() return 1 end, flags={'allow-key-locking'}}`;

test('without emulate there is no HTTP, and no allow-key-locking', async () => {
  const server = await testServer();
  expect([server.httpUrl, server.httpToken]).toEqual([undefined, undefined]);
  expect(await server.call('INFO', 'server')).not.toContain('http');
  await expect(server.call('EVAL', SCRIPT, 0)).rejects.toThrow('Unexpected flag in script shebang: allow-key-locking');
  await expect(server.call('FUNCTION', 'LOAD', LIBRARY)).rejects.toThrow('unknown flag given');
});

test('scripts and functions may declare allow-key-locking, which stays in the SHA', async () => {
  const { server } = await upstash();
  const sha = await server.call('EVAL', 'return redis.sha1hex(ARGV[1])', 0, SCRIPT);
  expect(await server.call('SCRIPT', 'LOAD', SCRIPT)).toBe(sha);
  expect(await server.call('EVALSHA_RO', sha, 0)).toBe(1);
  await server.call('FUNCTION', 'LOAD', LIBRARY);
  expect(await server.call('FCALL', 'f', 0)).toBe(1);
});

test('it listens on loopback, whatever bind says', async () => {
  const { server, post } = await upstash({ config: { bind: 'localhost' } });
  expect(server.httpUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect((await post('/client/info'))[1].result).toContain(`laddr=${new URL(server.httpUrl).host}`);
});

test('the URL and the token last through a reset, an outage and a restart', async () => {
  const { server, post } = await upstash();
  const { httpUrl, httpToken } = server;
  server.reset();
  expect(await post('/ping')).toEqual(PONG);
  await server.goOffline();
  await expect(post('/ping')).rejects.toThrow('fetch failed');
  await server.goOnline();
  expect(await post('/ping')).toEqual(PONG);
  await server.restart();
  expect(server).toMatchObject({ httpUrl, httpToken });
  await expect.poll(() => post('/ping')).toEqual(PONG);
});

test('closing ends waits, subscriptions and half-sent requests', async () => {
  const { server, socket, text, clientCount } = await upstash();
  const sockets = [await socket(), await socket(), await socket()];
  for (const [i, request] of [text('/blpop/a/0'), text('/subscribe/a'), 'POST /'].entries()) sockets[i].write(request);
  await expect.poll(clientCount).toBe(2);
  await server.close();
  await expect.poll(() => sockets.every(({ destroyed }) => destroyed)).toBe(true);
});

test('a taken http-port fails the start', async () => {
  const { port } = (await httpServer()).http.address();
  await expect(upstash({ config: { 'http-port': port } })).rejects.toThrow(
    `http-port ${port}: the address is already in use`,
  );
});

test("a spawned server has its parent's token, and a port of its own", async () => {
  const { server } = await upstash();
  const { port } = new URL(await server.call('RESPLICA', 'SPAWN'));
  const child = await rawClient({ port: Number(port) });
  const url = `http://127.0.0.1:${/http_port:(\d+)/.exec(await child.call('INFO', 'server'))[1]}`;
  expect(url).not.toBe(server.httpUrl);
  expect(await (await fetch(`${url}/ping?_token=${server.httpToken}`)).json()).toEqual({ result: 'PONG' });
});

test("each of a topology's servers has its own URL", async () => {
  const cluster = await startCluster({ emulate: 'upstash', shards: 2, replicas: 0 });
  onTestFinished(() => cluster.close());
  for (const { httpUrl, httpToken, id } of cluster.nodes)
    expect(await (await fetch(`${httpUrl}/cluster/myid?_token=${httpToken}`)).json()).toEqual({ result: id });
  await expect(startCluster({ config: { 'http-port': 8079 } })).rejects.toThrow('http-port');
});
