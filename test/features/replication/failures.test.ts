import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Durability } from '../../../src/engine/ports/durability.ts';
import { emptyData, restoreSnapshot, takeSnapshot } from '../../../src/features/controls/snapshots.ts';
import { breakDisk, testFolder } from '../../support/disk.ts';
import { folderWith } from '../../support/files.ts';
import { RawClient } from '../../support/raw-client.ts';
import { encodeRequest } from '../../support/resp.ts';
import { rawClient } from '../../support/server.ts';
import { eventually, inSync, node, pair, replicaOf, syncCounts } from './support.ts';

const ID = 'a'.repeat(40);
const MARK = 'm'.repeat(40);

/** Shakes hands with its first replica, and sends it `answer` after FULLRESYNC. Later ones are left waiting. */
async function fakePrimary(answer, { hangsUp = false } = {}) {
  const server = createServer((socket) => {
    const client = new RawClient(socket);
    onTestFinished(() => client.close());
    server.emit('client', client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  server.once('client', async (client) => {
    while (!(await client.read()).includes('PSYNC')) client.write('+OK\r\n');
    client.write(`+FULLRESYNC ${ID} 0\r\n${answer}`);
    if (hangsUp) client.socket.end();
  });
  return server.address().port;
}

async function snapshotOf(...commands) {
  const source = await node();
  for (const words of commands) await source.call(...words);
  return Buffer.concat(source.engine.service(Durability).encodeNow()).toString('latin1');
}

const logged = ({ log }, pattern) => eventually(() => log.some((line) => pattern.test(line)));

describe('a sync that fails', () => {
  it.each([
    ['is cut short', (rdb) => `$${rdb.length}\r\n${rdb.slice(0, -20)}`],
    ['lacks its mark', (rdb) => `$EOF:${MARK}\r\n${rdb}${'x'.repeat(40)}`],
    ['has a wrong checksum', (rdb) => `$${rdb.length}\r\n${rdb.replace('new value', 'new vague')}`],
    ['is no snapshot', () => '-ERR no\r\n'],
  ])('leaves the old data whole when the snapshot %s', async (_, frame) => {
    const rdb = await snapshotOf(['SET', 'new', 'new value'], ['RPUSH', 'list', 'a']);
    const replica = await node();
    await replica.call('SET', 'old', 1);
    await replica.call('REPLICAOF', '127.0.0.1', await fakePrimary(frame(rdb), { hangsUp: true }));
    await logged(replica, /^No link with/);
    expect(await replica.call('KEYS', '*')).toEqual(['old']);
    expect(await replica.info('master_link_status')).toBe('down');
  });
});

describe('a stream', () => {
  async function replicaFed(commands, options, config) {
    const rdb = await snapshotOf();
    const stream = commands.map((line) => encodeRequest(line.split(' '))).join('');
    const port = await fakePrimary(`$${rdb.length}\r\n${rdb}${stream}`, options);
    return node({ replicaof: `127.0.0.1 ${port}`, ...config });
  }

  it.each([
    ['is unknown', ['GRAPH.QUERY k x']],
    ['fails', ['LPUSH before a']],
    ['fails inside a transaction', ['MULTI', 'LPUSH before a', 'EXEC']],
    ['selects a database that is missing', ['SELECT 99']],
  ])('breaks loudly at a command that %s', async (_, commands) => {
    const replica = await replicaFed(['SET before 1', ...commands, 'SET after 1']);
    await logged(replica, /CRITICAL.*cannot be applied/);
    expect(await replica.call('KEYS', '*')).toEqual(['before']);
    expect(await replica.info('master_link_status')).toBe('down');
    expect(await replica.info('unexpected_error_replies')).toBe('1');
    expect(await replica.info('master_replid')).not.toBe(ID);
  });

  it('names no key in its log, with hide-user-data-from-log', async () => {
    const replica = await replicaFed(['XCLAIM secret g c 0 1-1'], undefined, { 'hide-user-data-from-log': 'yes' });
    await logged(replica, /cannot be applied: NOGROUP \(redacted\)$/m);
  });

  it('stops the replica at such a command, with propagation-error-behavior panic-on-replicas', async () => {
    const replica = await replicaFed(['NOPE'], {}, { 'propagation-error-behavior': 'panic-on-replicas' });
    await replica.server.stopped;
    expect(replica.log.join()).toContain('propagation-error-behavior');
  });

  it('applies nothing of a transaction that is cut short', async () => {
    const replica = await replicaFed(['SET before 1', 'MULTI', 'SET half 1'], { hangsUp: true });
    await logged(replica, /^No link with/);
    expect(await replica.call('KEYS', '*')).toEqual(['before']);
    expect(replica.replication.offset).toBe(encodeRequest(['SET', 'before', '1']).length);
  });

  it('is given up after repl-timeout of silence', async () => {
    const replica = await replicaFed([], {}, { 'repl-timeout': 1 });
    await logged(replica, /silent for longer than repl-timeout/);
    expect(await replica.info('master_link_status')).toBe('down');
  });

  it('is mended by a new snapshot after the replica has gone astray', async () => {
    const [primary, replica] = await pair({}, { 'replica-read-only': 'no' });
    await replica.call('SET', 'k', 'a string');
    await primary.call('RPUSH', 'k', 'a');
    await inSync(primary, replica);
    expect(await replica.call('LRANGE', 'k', 0, -1)).toEqual(['a']);
  });
});

describe('a primary', () => {
  async function silentReplica(primary) {
    const client = await rawClient(primary);
    client.socket.removeAllListeners('data').resume();
    client.send('PSYNC', '?', -1);
    await eventually(async () => /state=online/.test(await primary.info('slave0')));
    return client;
  }

  it('drops a replica after repl-timeout of silence', async () => {
    const primary = await node({ 'repl-timeout': 1 });
    await (await silentReplica(primary)).closed;
    expect(await primary.info('connected_slaves')).toBe('0');
  });

  it('does not count a replica for WAIT before it has confirmed its snapshot', async () => {
    const primary = await node();
    await primary.call('SET', 'k', 'v');
    await silentReplica(primary);
    expect(await primary.call('WAIT', 1, 10)).toBe(0);
  });

  it('drops a replica that falls further behind than client-output-buffer-limit', async () => {
    const primary = await node({ 'client-output-buffer-limit': 'replica 1mb 0 0' });
    (await silentReplica(primary)).socket.pause();
    await eventually(async () => {
      await primary.call('SET', 'k', Buffer.alloc(1 << 20));
      return (await primary.info('connected_slaves')) === '0';
    });
    expect(await primary.info('client_output_buffer_limit_disconnections')).toBe('1');
  });

  it('lets go of its backlog after repl-backlog-ttl without a replica', async () => {
    const [primary, replica] = await pair({ 'repl-backlog-ttl': 1 });
    await replica.server.stop();
    await eventually(async () => (await primary.info('repl_backlog_active')) === '0');
    expect(primary.engine.propagation.isActive).toBe(false);
  });
});

describe('data that is replaced without a command', () => {
  it('reaches the replicas of a primary, down the chain', async () => {
    const [primary, middle] = await pair();
    const last = await replicaOf(middle);
    await primary.call('SET', 'k', 'early');
    const snapshot = takeSnapshot(primary.engine);
    await primary.call('MSET', 'k', 'late', 'other', 1);
    await inSync(primary, middle, last);
    restoreSnapshot(primary.engine, snapshot);
    await primary.call('APPEND', 'k', '!');
    await inSync(primary, middle, last);
    expect(await last.call('MGET', 'k', 'other')).toEqual(['early!', null]);
  });

  it('is fetched again by a replica', async () => {
    const [primary, replica] = await pair();
    await primary.call('SET', 'k', 'v');
    await inSync(primary, replica);
    emptyData(replica.engine);
    await inSync(primary, replica);
    expect(await replica.call('GET', 'k')).toBe('v');
  });

  it('costs a snapshot after a reload only if that brought other data', async () => {
    const [primary, replica] = await pair({ dir: testFolder() });
    const reload = (options) =>
      primary.engine.dispatcher.asUnit(() => primary.engine.service(Durability).disk.reload(options));
    await primary.call('SET', 'brief', 1, 'EX', 100);
    primary.engine.clock.set(primary.engine.clock.now() + 200_000);
    reload();
    await eventually(() => primary.engine.store.databases[0].size === 0);
    await primary.call('SET', 'unsaved', 1);
    await inSync(primary, replica);
    expect(await replica.call('KEYS', '*')).toEqual(['unsaved']);
    expect(await syncCounts(primary)).toEqual([1, 0, 0]);
    reload({ noSave: true });
    await inSync(primary, replica);
    expect(await replica.call('EXISTS', 'unsaved')).toBe(0);
  });
});

describe("a replica's AOF", () => {
  it('holds the snapshot and the stream, and none of the old data, once WAITAOF says so', async () => {
    const config = { dir: testFolder(), appendonly: 'yes' };
    const [primary, replica] = [await node(), await node(config)];
    await primary.call('SET', 'snapshot', 1);
    await replica.call('SET', 'old', 1);
    await replica.call('REPLICAOF', '127.0.0.1', primary.port);
    await inSync(primary, replica);
    await primary.call('SET', 'stream', 1);
    expect(await primary.call('WAITAOF', 0, 1, 0)).toEqual([0, 1]);
    await replica.server.stop();
    expect((await (await node(config)).call('KEYS', '*')).sort()).toEqual(['snapshot', 'stream']);
  });

  it('is not counted by WAITAOF when it is off', async () => {
    const [primary] = await pair();
    await primary.call('SET', 'k', 1);
    expect(await primary.call('WAIT', 1, 0)).toBe(1);
    expect(await primary.call('WAITAOF', 0, 1, 10)).toEqual([0, 0]);
  });

  it('holds up the stream while it cannot be written, unless replica-ignore-disk-write-errors', async () => {
    const [primary, replica] = await pair({}, { dir: testFolder(), appendonly: 'yes' });
    await primary.call('WAITAOF', 0, 1, 0);
    breakDisk('writeSync');
    await primary.call('INCR', 'n');
    await eventually(async () => (await replica.info('aof_last_write_status')) === 'err');
    await primary.call('INCR', 'n');
    await logged(replica, /^No link with .*MISCONF/);
    expect(await replica.call('GET', 'n')).toBe('1');
    await replica.call('CONFIG', 'SET', 'replica-ignore-disk-write-errors', 'yes');
    await inSync(primary, replica);
    expect(await replica.call('GET', 'n')).toBe('2');
    expect(await syncCounts(primary)).toEqual([1, 1, 0]);
  });
});

it('does not start from an AOF in which a command fails, with propagation-error-behavior panic', async () => {
  const log = ['SET k v', 'LPUSH k a'].map((line) => encodeRequest(line.split(' '))).join('');
  const config = { dir: folderWith({ 'appendonly.aof': log }), appendonly: 'yes' };
  await expect(node({ ...config, 'propagation-error-behavior': 'panic' })).rejects.toThrow(/LPUSH fails/);
  expect(await (await node(config)).call('GET', 'k')).toBe('v');
});
