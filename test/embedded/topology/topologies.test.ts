import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startCluster, startSentinel, startServer } from '../../../src/index.ts';
import { useProgram } from '../../support/program.ts';
import { rawClient, testServer } from '../../support/server.ts';
import { testCluster, testSentinel } from '../../support/topologies.ts';

describe('a cluster', () => {
  it('starts with its replicas in sync, and its slots split as redis-cli splits them', async () => {
    const cluster = await testCluster({ shards: 3, replicas: 1 });
    const slots = await cluster.nodes[0].call('CLUSTER', 'SLOTS');
    expect(slots.flatMap((range) => range.slice(0, 2))).toEqual([0, 5460, 5461, 10922, 10923, 16383]);
    for (const { primary, replicas } of cluster.shards) {
      expect((await replicas[0].call('ROLE')).slice(0, 4)).toEqual(['slave', '127.0.0.1', primary.port, 'connected']);
    }
    expect([cluster.slotOf('a'), cluster.shardOf('a')]).toEqual([15495, 2]);
  });

  it('moves every type with its deadline, on the replicas too', async () => {
    const cluster = await testCluster({ shards: 2 });
    const [source, target, sourceReplica, targetReplica] = cluster.nodes;
    cluster.clock.freeze();
    for (let i = 0; i < 250; i++) await source.call('SET', `{b}${i}`, i);
    for (const line of [
      'SET b 1 PX 5000',
      'HSETEX {b}h PX 7000 FIELDS 1 f v',
      'XADD {b}x 1-1 f v',
      'BF.ADD {b}f x',
      'SET f 1',
    ]) {
      await source.call(...line.split(' '));
    }
    await cluster.moveSlot(cluster.slotOf('b'), 1);
    const sizes = [source, sourceReplica, target, targetReplica].map((node) => node.call('DBSIZE'));
    expect(await Promise.all(sizes)).toEqual([1, 1, 254, 254]);
    expect([await target.call('PTTL', 'b'), await target.call('HPTTL', '{b}h', 'FIELDS', 1, 'f')]).toEqual([
      5000,
      [7000],
    ]);
    cluster.clock.advance(5001);
    await cluster.sync();
    expect(await targetReplica.call('DBSIZE')).toBe(253);
  });

  it('finishes a held move after both ends have failed over', async () => {
    const cluster = await testCluster({ shards: 2 });
    await cluster.nodes[0].call('MSET', 'b', 1, '{b}left', 2);
    const move = await cluster.beginMove(3300, 1, { leave: ['{b}left'] });
    await expect(cluster.moveSlot(3300, 0)).rejects.toThrow('already on its way');
    await Promise.all([cluster.failover(0), cluster.failover(1)]);
    await move.finish();
    expect(await cluster.nodes[3].call('MGET', 'b', '{b}left')).toEqual(['1', '2']);
  });

  it('comes back from CLUSTERDOWN by a failover, and takes the old primary back as a replica', async () => {
    const cluster = await testCluster();
    const [lost, other, , heir] = cluster.nodes;
    await lost.goOffline();
    await expect(other.call('GET', 'c')).rejects.toThrow('CLUSTERDOWN');
    await expect(cluster.moveSlot(0, 1)).rejects.toThrow('is down');
    await cluster.failover(0);
    await heir.call('SET', 'b', 1);
    await lost.restart();
    expect([await lost.call('DBSIZE'), await lost.call('CLUSTER', 'MYID')]).toEqual([1, lost.id]);
    await expect(lost.call('GET', 'b')).rejects.toThrow(`MOVED 3300 127.0.0.1:${heir.port}`);
  });

  it('repeats under a seed, with nodes that differ from each other', async () => {
    const ids = async () => (await testCluster({ seed: 7 })).nodes.map(({ id }) => id);
    const first = await ids();
    expect([await ids(), new Set(first).size]).toEqual([first, 6]);
  });
});

describe('a failover', () => {
  it.each(['nothing', 'goOffline', 'close'])('keeps every acknowledged write, after %s', async (outage) => {
    const group = await testSentinel({ config: { requirepass: 'sésame' } });
    const old = group.primary;
    const writers = await Promise.all([0, 1, 2].map(() => rawClient(old)));
    let acknowledged = 0;
    const writing = writers.map(async (client) => {
      await client.call('AUTH', Buffer.from('sésame').toString('latin1'));
      for (;;) {
        const reply = await client.call('RPUSH', 'log', 'x'.repeat(50_000)).catch(() => undefined);
        if (reply === undefined) return;
        acknowledged = Math.max(acknowledged, Number(reply.slice(1)));
      }
    });
    await expect.poll(() => acknowledged, { interval: 1, timeout: 30_000 }).toBeGreaterThan(10);
    await old[outage]?.();
    await group.failover();
    await Promise.all(writing);
    expect(group.primary.port).not.toBe(old.port);
    expect(await group.primary.call('LLEN', 'log')).toBeGreaterThanOrEqual(acknowledged);
  });

  it('resumes the others without a full sync, however often the roles change', async () => {
    const group = await testSentinel();
    for (let round = 1; round <= 4; round++) {
      await group.primary.call('INCR', 'n');
      await group.failover(group.replicas[round % 2]);
    }
    const nodes = [group.primary, ...group.replicas];
    expect(await Promise.all(nodes.map((node) => node.call('GET', 'n')))).toEqual(['4', '4', '4']);
    const fullSyncs = await Promise.all(
      nodes.map(async (node) => Number(/sync_full:(\d+)/.exec(await node.call('INFO'))[1])),
    );
    expect(fullSyncs.toSorted()).toEqual([0, 0, 2]);
  });

  it('passes over a replica that is held, down or has priority 0', async () => {
    const group = await testSentinel({ replicas: 4, sentinels: 1 });
    const [held, down, unwilling, fit] = group.replicas;
    await held.holdStream();
    await down.goOffline();
    await unwilling.call('CONFIG', 'SET', 'replica-priority', 0);
    await expect(group.failover(down)).rejects.toThrow('no such replica online');
    await group.failover();
    expect(group.primary.port).toBe(fit.port);
  });

  it('rejects when there is no replica, or the servers close meanwhile', async () => {
    await expect((await testSentinel({ replicas: 0 })).failover()).rejects.toThrow('There is no replica online');
    const group = await testSentinel();
    const outcome = expect(group.failover()).rejects.toThrow('The servers are closed');
    await group.close();
    await outcome;
  });
});

describe('a held stream', () => {
  it('shows a stale read until it is released', async () => {
    const { primary, replicas } = await testSentinel({ replicas: 1, sentinels: 1 });
    await primary.call('SET', 'k', 'old');
    await replicas[0].holdStream();
    await primary.call('SET', 'k', 'new');
    expect([await primary.call('WAIT', 1, 20), await replicas[0].call('GET', 'k')]).toEqual([0, 'old']);
    await replicas[0].releaseStream();
    expect(await replicas[0].call('GET', 'k')).toBe('new');
    await expect(primary.holdStream()).rejects.toThrow('this is the primary');
  });

  it('loses a lock in a failover, on the old primary too', async () => {
    const group = await testSentinel({ replicas: 1, sentinels: 1 });
    await group.replicas[0].holdStream();
    expect(await group.primary.call('SET', 'lock', 'first', 'NX')).toBe('OK');
    await group.failover();
    expect(await group.replicas[0].call('GET', 'lock')).toBeNull();
    expect(await group.primary.call('SET', 'lock', 'second', 'NX')).toBe('OK');
  });
});

describe("a node's controls", () => {
  const valuesOf = ({ primary, replicas }, key) =>
    Promise.all([primary, ...replicas].map((node) => node.call('GET', key)));

  it('cut an offline replica off from its primary, across a failover too', async () => {
    const group = await testSentinel();
    const [away] = group.replicas;
    await away.goOffline();
    for (const value of ['before', 'after']) {
      await group.primary.call('SET', 'k', value);
      await group.sync();
      expect(await group.primary.call('WAIT', 2, 50)).toBeLessThan(2);
      expect(await away.call('GET', 'k')).toBeNull();
      await group.failover();
    }
    await away.goOnline();
    expect(await valuesOf(group, 'k')).toEqual(['after', 'after', 'after']);
  });

  it('carry a restore, a reset and a restart of the primary over to the replicas', async () => {
    const group = await testSentinel();
    const { primary } = group;
    await primary.call('SET', 'k', 'saved');
    const snapshot = primary.snapshot();
    for (const [control, value] of [
      ['restore', 'saved'],
      ['reset', null],
      ['restart', null],
    ]) {
      await primary.call('SET', 'k', 'changed');
      await group.sync();
      await primary[control](snapshot);
      await group.sync();
      expect(await valuesOf(group, 'k')).toEqual([value, value, value]);
    }
  });

  it('find no data on a sentinel', async () => {
    const { primary, sentinels } = await testSentinel({ replicas: 0, sentinels: 1 });
    const [sentinel] = sentinels;
    expect(() => sentinel.snapshot()).toThrow('holds no data');
    expect(() => sentinel.restore(primary.snapshot())).toThrow('holds no data');
    await expect(sentinel.load('dump.rdb')).rejects.toThrow('holds no data');
    sentinel.faults.fail({ error: 'ERR broken' });
    sentinel.reset();
    expect(await (await rawClient(sentinel)).call('PING')).toBe('+PONG\r\n');
  });

  it("work under a test runner's fake timers", async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const cluster = await testCluster();
    await cluster.nodes[0].call('SET', 'b', 1);
    await cluster.moveSlot(3300, 1);
    await cluster.failover(1);
    expect(await cluster.nodes[4].call('GET', 'b')).toBe('1');
  });
});

describe('closing', () => {
  const run = useProgram('test/embedded/topology/closing.ts');

  it('leaves no socket, timer or file, whatever was going on', async () => {
    expect(await run([]).ended).toEqual({ code: 0, stdout: '{"handles":[],"files":[]}\n', stderr: '' });
  });
});

describe('starting', () => {
  it('refuses what it cannot do', async () => {
    await expect(startCluster({ shard: 3 })).rejects.toThrow("startCluster has no option 'shard'");
    await expect(startCluster({ shards: 0 })).rejects.toThrow('shards must be a whole number of at least 1');
    await expect(startCluster({ shards: 1e9 })).rejects.toThrow('at most 200 servers');
    await expect(startCluster({ config: { appendonly: true } })).rejects.toThrow('in memory only');
    await expect(startSentinel({ config: { port: 1 } })).rejects.toThrow("'port' cannot be set");
    await expect(startSentinel({ name: 'two words' })).rejects.toThrow('name must be one word');
  });

  it('leaves no server behind when a port is taken', async () => {
    const [taken, free] = [await testServer(), await startServer()];
    await free.close();
    await expect(
      startSentinel({ replicas: 0, sentinels: 1, port: free.port, sentinelPort: taken.port }),
    ).rejects.toThrow('already in use');
    expect((await testServer({ port: free.port })).port).toBe(free.port);
  });
});
