import { existsSync, linkSync, readFileSync, statSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { freePort } from '../../support/redis-process.ts';
import { networkedServer } from './support.ts';

const hasIpv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));

test('an embedded server takes a free loopback port, and reports it', async () => {
  const { network, run } = await networkedServer();
  expect(network.addresses).toMatchObject([{ kind: 'tcp', host: '127.0.0.1', port: network.port }]);
  expect(await run('CONFIG GET port')).toEqual(['port', String(network.port)]);
});

test('a port in use fails the start with one line', async () => {
  const { port } = (await networkedServer()).network;
  await expect(networkedServer({ port })).rejects.toThrow(
    `Cannot listen on 127.0.0.1:${port}: the address is already in use`,
  );
});

test('an address that the machine lacks is skipped only if it is optional', async () => {
  expect((await networkedServer({ bind: '-192.0.2.1 127.0.0.1' })).network.host).toBe('127.0.0.1');
  await expect(networkedServer({ bind: '127.0.0.1 192.0.2.1' })).rejects.toThrow('no such address');
});

test.runIf(hasIpv6)('IPv6 addresses are served, and shown in brackets', async () => {
  const { dial } = await networkedServer({ bind: ['127.0.0.1', '::1'] });
  expect(await (await dial({ host: '::1' })).call('CLIENT', 'INFO')).toContain(' addr=[::1]:');
});

test('a server goes offline, and comes back on the same port with its data', async () => {
  const { network, dial, engine } = await networkedServer();
  const { port } = network;
  const client = await dial();
  await client.call('SET', 'k', 'v');
  await network.close();
  expect(engine.clients.size).toBe(0);
  await client.closed;
  await expect(dial()).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  await network.listen();
  expect(await (await dial({ port })).call('GET', 'k')).toBe('$1\r\nv\r\n');
});

describe('CONFIG SET', () => {
  test('port moves the listener before it answers, and keeps the clients', async () => {
    const { network, dial } = await networkedServer();
    const [old, port] = [network.port, await freePort()];
    const client = await dial();
    client.write(`CONFIG SET port ${port}\r\nPING\r\n`);
    expect([await client.read(), await client.read()]).toEqual(['+OK\r\n', '+PONG\r\n']);
    expect(await (await dial({ port })).call('PING')).toBe('+PONG\r\n');
    await expect(dial({ port: old })).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  });

  test('a port or an address that cannot be had undoes the whole change', async () => {
    const { network, dial, run, engine } = await networkedServer();
    const { port } = network;
    const taken = (await networkedServer()).network.port;
    await expect(run(`CONFIG SET maxmemory 5 port ${taken}`)).rejects.toThrow(
      "argument 'port') - Unable to listen on this port. Check server logs.",
    );
    await expect(run('CONFIG SET bind 192.0.2.1')).rejects.toThrow("'bind') - Failed to bind to specified addresses.");
    expect(engine.settings).toMatchObject({ port, maxmemory: 0, bind: ['127.0.0.1'] });
    expect(await (await dial()).call('PING')).toBe('+PONG\r\n');
  });
});

describe.skipIf(process.platform === 'win32')('a Unix socket', () => {
  test('serves local clients, has its mode, and is removed at the end', async () => {
    const dir = folderWith();
    const path = join(dir, 's');
    const { dial, network } = await networkedServer({ unixsocket: path, unixsocketperm: '700' });
    expect(await (await dial({ path, port: undefined })).call('CLIENT', 'INFO')).toContain(` addr=${path}:0 `);
    expect(statSync(path).mode & 0o777).toBe(0o700);
    await network.close();
    expect(existsSync(path)).toBe(false);
  });

  test("replaces a dead server's socket, but neither a live one nor another file", async () => {
    const dir = folderWith({ notes: 'mine' });
    const [live, dead, notes] = ['live', 'dead', 'notes'].map((name) => join(dir, name));
    const first = await networkedServer({ unixsocket: live });
    for (const unixsocket of [live, notes]) await expect(networkedServer({ unixsocket })).rejects.toThrow('in use');
    expect([existsSync(live), readFileSync(notes, 'utf8')]).toEqual([true, 'mine']);
    linkSync(live, dead);
    await first.network.close();
    const { dial } = await networkedServer({ unixsocket: dead });
    expect(await (await dial({ path: dead, port: undefined })).call('PING')).toBe('+PONG\r\n');
  });
});
