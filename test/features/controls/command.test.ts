// What is particular to the RESPLICA command. faces.test.ts has the controls that it shares with the library.
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { observedServer } from '../../support/observed-server.ts';
import { RawClient } from '../../support/raw-client.ts';
import { rawClient, testServer } from '../../support/server.ts';
import { testCluster, testSentinel } from '../../support/topologies.ts';

const PATIENCE = { timeout: 20_000, interval: 5 };
const OK = '+OK\r\n';

async function lines(server) {
  const client = await rawClient(server);
  return Object.assign((line) => client.call(...line.split(' ')), { client });
}

async function spawnFrom(send) {
  const url = (await send('RESPLICA SPAWN')).split('\r\n')[1];
  return { url, port: Number(new URL(url).port) };
}

const untilGone = ({ port }) =>
  expect.poll(() => RawClient.connect(port).then((client) => client.close(), String), PATIENCE).toContain('REFUSED');

describe('access', () => {
  it('is closed by the directive, which the refusal names', async () => {
    const send = await lines(await testServer({ config: { 'enable-test-controls': 'no' } }));
    expect(await send('RESPLICA RESET')).toMatch(/^-ERR RESPLICA command not allowed. If the enable-test-controls/);
    expect(await send('CONFIG SET enable-test-controls yes')).toContain('immutable');
  });

  it('is for local clients by default', async () => {
    const redis = await testServer();
    const send = await lines(redis);
    expect(await send('RESPLICA RESET')).toBe(OK);
    [...redis.engine.clients.values()][0].transport.address = '192.0.2.1:5000';
    expect(await send('RESPLICA RESET')).toContain('not allowed');
  });

  it('needs a login and admin rights', async () => {
    const send = await lines(await testServer({ config: { requirepass: 'pw', user: 'app on >pw ~* +@all -@admin' } }));
    expect(await send('RESPLICA RESET')).toMatch(/^-NOAUTH/);
    await send('AUTH app pw');
    expect(await send('RESPLICA RESET')).toMatch(/^-NOPERM/);
    await send('AUTH pw');
    expect(await send('RESPLICA RESET')).toBe(OK);
  });

  it('is closed to scripts and transactions, and no fault hits it', async () => {
    const send = await lines(await testServer());
    expect(await send("EVAL return(redis.call('RESPLICA','RESET')) 0")).toContain('not allowed from script');
    await send('MULTI');
    expect(await send('RESPLICA RESET')).toContain('not allowed inside a transaction');
    await send('DISCARD');
    await send('RESPLICA FAULT FAIL');
    expect([await send('PING'), await send('RESPLICA FAULT CLEAR')]).toEqual([
      expect.stringMatching(/^-ERR fault/),
      OK,
    ]);
  });

  it('is closed on sentinels, which ask for no password, if their servers do', async () => {
    const { sentinels } = await testSentinel({ replicas: 0, sentinels: 1, config: { requirepass: 'pw' } });
    expect(await (await lines(sentinels[0]))('RESPLICA RESET')).toContain('not allowed');
  });
});

it.each([
  ['CLOCK REWIND', 'syntax error'],
  ['CLOCK ADVANCE', 'syntax error'],
  ['CLOCK ADVANCE -1', 'out of range'],
  ['CLOCK SET 9000000000000000', 'A time is'],
  ['CLOCK NOW 1', 'syntax error'],
  ['FAULT DELAY', 'ms must be'],
  ['FAULT DISCONNECT MS 5', "no option 'ms'"],
  ['FAULT FAIL TIMES 0', 'times must be'],
  ['FAULT FAIL COMMAND resplica', 'no fault hits RESPLICA'],
  ['FAULT CLEAR KEY k', 'syntax error'],
  ['RESTORE nothing', "no snapshot 'nothing'"],
  [`SNAPSHOT ${'x'.repeat(1025)}`, 'no word over 1024 bytes'],
  ['OFFLINE soon', 'not an integer'],
])('refuses bad input, case %#', async (line, cause) => {
  const send = await lines(await testServer());
  expect([await send(`RESPLICA ${line}`), await send('PING')]).toEqual([expect.stringContaining(cause), '+PONG\r\n']);
});

it('keeps its place in a pipeline, and keeps quiet when replies are off', async () => {
  const { client } = await lines(await testServer());
  client.write('SET k v EX 5\r\nRESPLICA CLOCK ADVANCE 5000\r\nCLIENT REPLY SKIP\r\nRESPLICA CHECKPOINT\r\nDBSIZE\r\n');
  expect([await client.read(), await client.read(), await client.read()]).toEqual([OK, OK, ':0\r\n']);
});

it('answers `call`, also for a reset', async () => {
  expect(await (await testServer()).call('RESPLICA', 'RESET')).toBe('OK');
});

it('limits the snapshots and the faults', async () => {
  const send = await lines(await testServer());
  const repeat = (count, lineOf) => Promise.all(Array.from({ length: count }, (_, i) => send(lineOf(i))));
  expect((await repeat(101, (i) => `RESPLICA SNAPSHOT ${i}`)).slice(-2)).toEqual([OK, expect.stringContaining('100')]);
  expect(await send('RESPLICA SNAPSHOT 0')).toBe(OK);
  expect((await repeat(1001, () => 'RESPLICA FAULT FAIL')).slice(-2)).toEqual([OK, expect.stringContaining('1000')]);
});

it('comes back from OFFLINE by itself, without running what followed it', async () => {
  const redis = await testServer();
  const { client } = await lines(redis);
  client.write('RESPLICA OFFLINE 20\r\nSET k v\r\n');
  expect(await client.read()).toBe(OK);
  await client.closed;
  await expect.poll(async () => (await lines(redis))('DBSIZE'), PATIENCE).toBe(':0\r\n');
});

it('works on an engine that has no host, but for outages and spawning', async () => {
  const { run } = await observedServer();
  for (const line of ['SET k v', 'RESPLICA CHECKPOINT', 'DEL k', 'RESPLICA RESET']) await run(line);
  expect(await run('GET k')).toBe('v');
  await expect(run('RESPLICA SPAWN')).rejects.toThrow('needs a server that listens');
});

describe('SPAWN', () => {
  it("starts from its parent's checkpoint and settings, and then shares nothing", async () => {
    const dir = folderWith();
    const config = { dir, appendonly: true, maxmemory: '64mb' };
    const redis = await testServer({ config, data: { k: 'v' }, now: 1e12 });
    const send = await lines(await spawnFrom(await lines(redis)));
    const files = readdirSync(dir, { recursive: true });
    expect([await send('GET k'), await send('CONFIG GET maxmemory')]).toEqual([
      '$1\r\nv\r\n',
      expect.stringContaining('67108864'),
    ]);
    for (const line of ['SET k other', 'SAVE', 'RESPLICA CLOCK SET 5000', 'RESPLICA RESTART'])
      expect(await send(line)).toBe(OK);
    expect([redis.getData(), readdirSync(dir, { recursive: true })]).toEqual([{ k: 'v' }, files]);
    expect(redis.clock.now()).toBeGreaterThanOrEqual(1e12);
  });

  it("outlasts its parent's reset and restart, and ends when it closes, with its own children", async () => {
    const redis = await testServer();
    const child = await spawnFrom(await lines(redis));
    const send = await lines(child);
    const grandchild = await spawnFrom(send);
    redis.reset();
    await redis.restart();
    expect(await send('PING')).toBe('+PONG\r\n');
    await redis.close();
    for (const { port } of [child, grandchild]) await expect(RawClient.connect(port)).rejects.toThrow('ECONNREFUSED');
  });

  it('ends when its parent is shut down', async () => {
    const send = await lines(await testServer());
    const child = await spawnFrom(send);
    send.client.send('SHUTDOWN');
    await untilGone(child);
  });

  it('has one limit for all descendants, under which SHUTDOWN frees a place', async () => {
    const send = await lines(await testServer());
    const first = await lines(await spawnFrom(send));
    for (let i = 1; i < 128; i++) await spawnFrom(send);
    expect(await first('RESPLICA SPAWN')).toContain('At most 128');
    first.client.send('SHUTDOWN');
    await expect.poll(() => send('RESPLICA SPAWN'), PATIENCE).toContain('redis://');
  });
});

describe('in a topology', () => {
  it('checkpoints, resets and spawns the whole cluster, from any node', async () => {
    const cluster = await testCluster();
    const send = await lines(cluster.nodes[4]);
    await cluster.shards[0].primary.call('SET', 'b', 'kept');
    await cluster.moveSlot(cluster.slotOf('b'), 1);
    expect(await send('RESPLICA CHECKPOINT')).toBe(OK);
    await cluster.failover(1);
    await cluster.moveSlot(cluster.slotOf('b'), 2);
    expect(await send('RESPLICA RESET')).toBe(OK);
    expect(cluster.shardOf('b')).toBe(1);
    expect(cluster.nodes.map((node) => node.getData().b)).toEqual(
      [0, 'kept', 0, 0, 'kept', 0].map((v) => v || undefined),
    );

    const child = await spawnFrom(send);
    const port = Number(/:(\d+)\r/.exec(await (await lines(child))('GET b'))[1]);
    expect(cluster.nodes.map((node) => node.port)).not.toContain(port);
    expect(await (await lines({ port }))('GET b')).toBe('$4\r\nkept\r\n');
    await cluster.close();
    await untilGone(child);
  });

  it('resets and spawns a whole Sentinel group, from a sentinel', async () => {
    const group = await testSentinel({ replicas: 1, sentinels: 1 });
    const send = await lines(group.sentinels[0]);
    await group.primary.call('SET', 'k', 'v');
    expect([await send('RESPLICA RESET'), group.replicas[0].getData()]).toEqual([OK, {}]);
    expect(await send('RESPLICA SNAPSHOT s')).toContain('holds no data');
    const address = await (await lines(await spawnFrom(send)))('SENTINEL GET-MASTER-ADDR-BY-NAME mymaster');
    expect(address).toContain('127.0.0.1');
    expect(address).not.toContain(String(group.primary.port));
  });
});
