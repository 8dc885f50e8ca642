import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseLines } from '../../../src/config/lines.ts';
import { Draw } from '../../reference/draw.ts';
import { drawCommand, loadFamilies } from '../../reference/sequences.ts';
import { certificate } from '../../support/certificates.ts';
import { folderWith } from '../../support/files.ts';
import { freePort } from '../../support/redis-process.ts';
import { rawClient } from '../../support/server.ts';
import { eventually, inSync, node, pair, replicaOf, syncCounts } from './support.ts';

const skip = ({ engine: { clock } }, milliseconds) => clock.set(clock.now() + milliseconds);
const blocked = (server, count = 1) => eventually(() => server.engine.blocking.clientCount === count);

it('leaves a server that never replicates with nothing to do for it', async () => {
  const { engine, call } = await node();
  await call('INFO');
  await call('WAIT', 0, 0);
  const { commandStarting, output, propagation, dataReplaced } = engine;
  const signals = [commandStarting, output.beforeFlush, propagation.toReplicas, dataReplaced];
  expect(signals.filter(({ hasListeners }) => hasListeners)).toEqual([]);
});

describe('a replica', () => {
  it('refuses writes, from scripts too, unless replica-read-only is off', async () => {
    const [, replica] = await pair();
    await expect(replica.call('SET', 'k', 1)).rejects.toThrow(/^READONLY/);
    await expect(replica.call('EVAL', "redis.call('SET', 'k', 1)", 0)).rejects.toThrow(/^READONLY/);
    await expect(replica.call('FUNCTION', 'FLUSH')).rejects.toThrow(/^READONLY/);
    await replica.call('CONFIG', 'SET', 'replica-read-only', 'no');
    expect(await replica.call('SET', 'k', 1)).toBe('OK');
  });

  it('refuses reads while its link is down, with replica-serve-stale-data off', async () => {
    const [primary, replica] = await pair({}, { 'replica-serve-stale-data': 'no' });
    expect(await replica.call('GET', 'k')).toBe(null);
    await primary.server.stop();
    await eventually(() => !replica.replication.isLinkUp);
    await expect(replica.call('GET', 'k')).rejects.toThrow(/^MASTERDOWN/);
  });

  it('hides expired hash fields, from SORT too, and keeps them for its primary', async () => {
    const [primary, replica] = await pair();
    await primary.call('RPUSH', 'ids', 1);
    await primary.call('HSET', 'user:1', 'name', 'ann', 'code', 7);
    await primary.call('HEXPIRE', 'user:1', 100, 'FIELDS', 1, 'code');
    await inSync(primary, replica);
    skip(replica, 200_000);
    expect(await replica.call('HGETALL', 'user:1')).toEqual(['name', 'ann']);
    expect(await replica.call('SORT_RO', 'ids', 'GET', 'user:*->code', 'GET', 'user:*->name')).toEqual([null, 'ann']);
    await primary.call('HPERSIST', 'user:1', 'FIELDS', 1, 'code');
    await inSync(primary, replica);
    expect(await replica.call('HGET', 'user:1', 'code')).toBe('7');
  });

  it('deletes nothing that has expired, whatever its clients send', async () => {
    const [primary, replica] = await pair();
    await primary.call('MSET', 'a', 1, 's', 1);
    await primary.call('HSETEX', 'b', 'EX', 100, 'FIELDS', 1, 'm', 1);
    for (const key of ['a', 's']) await primary.call('EXPIRE', key, 100);
    await inSync(primary, replica);
    skip(replica, 200_000);
    const names = 'bitmaps geo hashes hyperloglog keys lists sets sort sorted-sets streams strings';
    const families = await loadFamilies(names.split(' '));
    const draw = new Draw(1);
    const commands = Array.from({ length: 4000 }, () => drawCommand(draw, families));
    for (const words of [['WATCH', 'a', 'b'], ...commands.filter((each) => !/^(SELECT|XREAD)$/i.test(each[0]))]) {
      await replica.call(...words).catch(() => undefined);
      const { expiredKeys, expiredFields } = replica.engine.store.stats;
      if (expiredKeys + expiredFields > 0) expect.fail(`${words.join(' ')} deleted something`);
    }
  });

  it('expires keys by itself once it is promoted', async () => {
    const [primary, replica] = await pair();
    await primary.call('SET', 'k', 1, 'EX', 100);
    await inSync(primary, replica);
    skip(replica, 200_000);
    await replica.call('REPLICAOF', 'NO', 'ONE');
    await eventually(async () => (await replica.call('DBSIZE')) === 0);
  });

  it('expires the keys that its own clients wrote, and only those', async () => {
    const [primary, replica] = await pair({}, { 'replica-read-only': 'no' });
    await primary.call('SET', 'theirs', 1, 'EX', 100);
    await replica.call('SET', 'own', 1, 'EX', 100);
    await replica.call('SET', 'taken over', 1, 'EX', 100);
    await primary.call('SET', 'taken over', 2, 'EX', 100);
    await inSync(primary, replica);
    skip(replica, 200_000);
    await eventually(async () => (await replica.call('DBSIZE')) < 3);
    skip(replica, -200_000);
    expect((await replica.call('KEYS', '*')).sort()).toEqual(['taken over', 'theirs']);
  });

  it("mirrors its primary's evictions, and makes none of its own", async () => {
    const policy = { 'maxmemory-policy': 'allkeys-random' };
    const [primary, replica] = await pair({ ...policy, maxmemory: '1mb' }, { ...policy, maxmemory: '200kb' });
    for (let i = 0; i < 200; i++) await primary.call('SET', i, 'x'.repeat(10_000));
    const keys = (await primary.call('KEYS', '*')).sort();
    await inSync(primary, replica);
    expect(keys.length).toBeLessThan(110);
    expect((await replica.call('KEYS', '*')).sort()).toEqual(keys);
  });

  it('keeps to its own maxmemory with replica-ignore-maxmemory off, though no client calls', async () => {
    const config = { 'maxmemory-policy': 'allkeys-random', maxmemory: '200kb', 'replica-ignore-maxmemory': 'no' };
    const [primary, replica] = await pair({}, config);
    for (let i = 0; i < 200; i++) await primary.call('SET', i, 'x'.repeat(10_000));
    await inSync(primary, replica);
    expect(replica.engine.store.databases[0].size).toBeLessThan(30);
  });

  it('wakes a client that waits for a stream', async () => {
    const [primary, replica] = await pair();
    const read = replica.call('XREAD', 'BLOCK', 0, 'STREAMS', 's', '$');
    await blocked(replica);
    await primary.call('XADD', 's', '1-1', 'f', 'v');
    expect(await read).toEqual([['s', [['1-1', ['f', 'v']]]]]);
  });

  it('logs in as masteruser, and keeps trying while the password is wrong', async () => {
    const primary = await node();
    await primary.call('ACL', 'SETUSER', 'copier', 'on', '>secret', '+psync', '+replconf', '+ping');
    await primary.call('CONFIG', 'SET', 'requirepass', 'other');
    const replica = await node({ replicaof: `127.0.0.1 ${primary.port}`, masteruser: 'copier', masterauth: 'wrong' });
    await eventually(() => replica.log.some((line) => line.includes('WRONGPASS')));
    await replica.call('CONFIG', 'SET', 'masterauth', 'secret');
    await primary.call('SET', 'k', 1);
    await inSync(primary, replica);
    expect(await replica.call('GET', 'k')).toBe('1');
  });

  it('speaks TLS with tls-replication, to a primary that its authority has signed and to no other', async () => {
    const authority = certificate('authority');
    const filesOf = (issuer) => {
      const { cert, key } = certificate('server', issuer);
      const dir = folderWith({ cert, key, ca: authority.cert });
      return { dir, 'tls-cert-file': 'cert', 'tls-key-file': 'key', 'tls-ca-cert-file': 'ca' };
    };
    const pairSignedBy = async (issuer) => {
      const port = await freePort();
      const primary = await node({ ...filesOf(issuer), 'tls-port': port });
      return [primary, await node({ ...filesOf(authority), 'tls-replication': 'yes', replicaof: `127.0.0.1 ${port}` })];
    };
    await inSync(...(await pairSignedBy(authority)));
    const [forged, wary] = await pairSignedBy(certificate('other'));
    await eventually(() => wary.log.some((line) => /^No link with .*certificate/.test(line)));
    expect(await syncCounts(forged)).toEqual([0, 0, 0]);
  });

  it('gives its primary the address that it is told to announce', async () => {
    const [primary] = await pair({}, { 'replica-announce-ip': 'cache-2', 'replica-announce-port': 1234 });
    expect(await primary.info('slave0')).toMatch(/^ip=cache-2,port=1234,state=online,/);
  });
});

describe('a change of role', () => {
  it('ends the waits of blocked clients, and their connections', async () => {
    const [primary, other] = [await node(), await node()];
    const client = await rawClient(primary);
    client.send('BLPOP', 'jobs', 0);
    await blocked(primary);
    await primary.call('REPLICAOF', '127.0.0.1', other.port);
    expect(await client.read()).toMatch(/^-UNBLOCKED /);
    await client.closed;
  });

  it('fails a transaction whose writes were queued before it', async () => {
    const [primary, other] = [await node(), await node()];
    const client = await rawClient(primary);
    await client.call('MULTI');
    await client.call('SET', 'k', 1);
    await primary.call('REPLICAOF', '127.0.0.1', other.port);
    expect(await client.call('EXEC')).toMatch(/^-EXECABORT .*READONLY/);
  });

  it('reaches the file by CONFIG REWRITE, in a transaction as Sentinel sends it', async () => {
    const primary = await node();
    const file = join(folderWith({ 'redis.conf': '' }), 'redis.conf');
    const directives = { save: '', appendonly: 'no', bind: '127.0.0.1', port: await freePort() };
    const server = await node(directives, { file, lines: parseLines(Buffer.alloc(0), file) });
    const linesAfter = async (...target) => {
      for (const words of [['MULTI'], ['SLAVEOF', ...target], ['CONFIG', 'REWRITE']]) await server.call(...words);
      expect(await server.call('EXEC')).toEqual(['OK', 'OK']);
      return readFileSync(file, 'utf8').match(/^replicaof.*/gm);
    };
    expect(await linesAfter('127.0.0.1', primary.port)).toEqual([`replicaof 127.0.0.1 ${primary.port}`]);
    expect(await linesAfter('NO', 'ONE')).toBe(null);
  });
});

it('refuses writes with fewer replicas than min-replicas-to-write', async () => {
  const primary = await node({ 'min-replicas-to-write': 1 });
  await expect(primary.call('SET', 'k', 1)).rejects.toThrow(/^NOREPLICAS/);
  await expect(primary.call('EVAL', "redis.call('SET', 'k', 1)", 0)).rejects.toThrow(/^NOREPLICAS/);
  const replica = await replicaOf(primary);
  expect(await primary.call('SET', 'k', 1)).toBe('OK');
  await replica.server.stop();
  await eventually(async () => (await primary.info('min_slaves_good_slaves')) === '0');
  await expect(primary.call('SET', 'k', 1)).rejects.toThrow(/^NOREPLICAS/);
});

/** A pair whose replica lacks a write, and a client of the primary's. */
async function laggingPair(config) {
  const [primary, replica] = await pair(config);
  replica.replication.hold();
  await primary.call('SET', 'k', 'v');
  return [primary, replica, await rawClient(primary)];
}

/** Resolves once the primary has read the write, with the means to get its reply. */
async function sendWrite(primary) {
  const writer = await rawClient(primary);
  writer.send('SET', 'late', 1);
  await eventually(() => [...primary.engine.clients.values()].some(({ heldRequest }) => heldRequest !== undefined));
  return writer;
}

describe('FAILOVER', () => {
  it('holds writes until the replica has caught up, and then trades places without a snapshot', async () => {
    const [primary, replica] = await laggingPair();
    await primary.call('FAILOVER');
    const writer = await sendWrite(primary);
    expect(await primary.info('master_failover_state')).toBe('waiting-for-sync');
    replica.replication.release();
    expect(await writer.read()).toMatch(/^-READONLY/);
    await inSync(replica, primary);
    expect(await replica.call('MGET', 'k', 'late')).toEqual(['v', null]);
    expect(await syncCounts(replica)).toEqual([0, 1, 0]);
  });

  it('lets the writes go on when it is aborted', async () => {
    const [primary] = await laggingPair();
    await primary.call('FAILOVER');
    const writer = await sendWrite(primary);
    await primary.call('FAILOVER', 'ABORT');
    expect(await writer.read()).toBe('+OK\r\n');
  });

  it('gives up at its timeout, or with FORCE goes ahead', async () => {
    const [primary, replica] = await laggingPair();
    await primary.call('FAILOVER', 'TIMEOUT', 1);
    expect(await primary.call('SET', 'k', 'w')).toBe('OK');
    await primary.call('FAILOVER', 'TO', '127.0.0.1', replica.port, 'FORCE', 'TIMEOUT', 1);
    await inSync(replica, primary);
    expect(await primary.call('GET', 'k')).toBe(null);
  });
});

describe('SHUTDOWN', () => {
  it('holds writes until the replicas have caught up', async () => {
    const [primary, replica, client] = await laggingPair({ 'shutdown-timeout': 1000 });
    client.send('SHUTDOWN');
    await blocked(primary);
    await sendWrite(primary);
    replica.replication.release();
    await primary.server.stopped;
    await expect(client.read()).rejects.toThrow('closed');
    expect(await replica.call('MGET', 'k', 'late')).toEqual(['v', null]);
  });

  it('can be aborted meanwhile', async () => {
    const [primary, , client] = await laggingPair({ 'shutdown-timeout': 1000 });
    client.send('SHUTDOWN');
    await blocked(primary);
    const writer = await sendWrite(primary);
    expect(Number(await primary.info('shutdown_in_milliseconds'))).toBeGreaterThan(500_000);
    expect(await primary.call('SHUTDOWN', 'ABORT')).toBe('OK');
    expect(await primary.info('shutdown_in_milliseconds')).toBeUndefined();
    expect(await client.read()).toBe('-ERR Errors trying to SHUTDOWN. Check logs.\r\n');
    expect(await writer.read()).toBe('+OK\r\n');
  });

  it.each([
    [1, []],
    [1000, ['NOW']],
  ])('leaves a replica behind with shutdown-timeout %d and the options %j', async (seconds, options) => {
    const [primary, , client] = await laggingPair({ 'shutdown-timeout': seconds });
    client.send('SHUTDOWN', ...options);
    await primary.server.stopped;
    expect(primary.log.join()).toContain('1 of the replicas may lack');
  });
});
