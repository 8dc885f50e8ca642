import { connect } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { clientOn } from '../features/net/support.ts';
import { certificate } from '../support/certificates.ts';
import { folderWith } from '../support/files.ts';
import { PATIENCE, useProgram } from '../support/program.ts';
import { freePort } from '../support/redis-process.ts';

const PONG = '+PONG\r\n';
const TOO_MANY = '-ERR max number of clients reached\r\n';
const dial = (port) => clientOn(connect({ host: '127.0.0.1', port }));

/** Connects 300 clients, checks that each is served or told why not, and gives those that are served. */
async function crowd(dialOne) {
  const served = [];
  for (let i = 0; i < 300; i++) {
    const client = await dialOne(i);
    const reply = await client.call('PING');
    if (reply === PONG) served.push(client);
    else expect(reply).toBe(TOO_MANY);
  }
  expect(served.length).toBeGreaterThan(180);
  expect(served.length).toBeLessThanOrEqual(256 - 32);
  return served;
}

async function expectWorking(client) {
  expect(await client.call('SET', 'k', 'v')).toBe('+OK\r\n');
  expect(await client.call('SAVE')).toBe('+OK\r\n');
  expect(await client.call('INFO')).toMatch(/used_memory_rss:\d.*rejected_connections:[1-9]/s);
}

describe.skipIf(process.platform === 'win32')('under ulimit -n 256', () => {
  const [command, severalServers] = [useProgram(), useProgram('test/fixtures/several-servers.ts')];

  async function limited(program, words, cwd?) {
    const server = program(words, cwd, null, [], 256);
    await server.prints('Ready to accept');
    return server;
  }

  test('extra clients are refused, saves and INFO work, and a client that leaves makes room', async () => {
    const port = await freePort();
    const { prints } = await limited(command, ['--port', port]);
    const [first, second] = await crowd(() => dial(port));
    await expectWorking(first);
    await prints("Raise 'ulimit -n'");
    second.close();
    await expect.poll(async () => (await dial(port)).call('PING'), PATIENCE).toBe(PONG);
    await first.call('BGREWRITEAOF');
    await expect.poll(() => first.call('INFO'), PATIENCE).toMatch(/aof_rewrite_in_progress:0.*bgrewrite_status:ok/s);
  });

  test('clients that arrive all at once are each served or refused', async () => {
    const port = await freePort();
    await limited(command, ['--port', port]);
    const replies = await Promise.all(Array.from({ length: 400 }, async () => (await dial(port)).call('PING')));
    expect(new Set(replies)).toEqual(new Set([PONG, TOO_MANY]));
  });

  test('the embedded servers of one process leave one reserve', async () => {
    const ports = [await freePort(), await freePort(), await freePort()];
    await limited(severalServers, ports);
    const served = await crowd((i) => dial(ports[i % ports.length]));
    for (const client of served.slice(0, ports.length)) await expectWorking(client);
  });

  test('TLS clients get the error too, and stalled handshakes do not use up the reserve', async () => {
    const { cert, key } = certificate('localhost');
    const [port, tlsPort] = [await freePort(), await freePort()];
    const tls = ['--tls-port', tlsPort, '--tls-cert-file', 'cert', '--tls-key-file', 'key', '--tls-auth-clients', 'no'];
    await limited(command, ['--port', port, ...tls], folderWith({ cert, key }));
    const target = { host: '127.0.0.1', port: tlsPort, servername: 'localhost', ca: cert };
    const [first] = await crowd(() => clientOn(connectSecurely(target), 'secureConnect'));
    const stalled = [];
    while (stalled.length < 50) stalled.push(await dial(tlsPort));
    await stalled.at(-1).closed;
    await expectWorking(first);
  });
});
