import { describe, expect, it } from 'vitest';
import { CLIENTS } from '../../support/client-libraries.ts';
import { testServer } from '../../support/server.ts';
import { ioredisCluster, ioredisSentinel, testCluster, testSentinel } from '../../support/topologies.ts';

const NEW_YEAR = Date.parse('2030-01-01');
const DAY_MS = 86_400_000;

describe('a failover after an outage', () => {
  it.each([
    ['reset', 'goOffline'],
    ['reset', 'close'],
    ['restore', 'goOffline'],
    ['restore', 'close'],
  ])('keeps what was written between %s and %s, and nothing from before', async (replace, outage) => {
    const group = await testSentinel({ sentinels: 1 });
    const { primary } = group;
    const empty = primary.snapshot();
    await primary.call('SET', 'old', 1);
    await group.sync();
    primary[replace](empty);
    await primary.call('SET', 'new', 1);
    await primary[outage]();
    await group.failover();
    expect(await group.primary.call('KEYS', '*')).toEqual(['new']);
  });

  it.each(['goOnline', 'restart', 'reset'])('passes over a replica that lacks data after its %s', async (control) => {
    const group = await testSentinel({ sentinels: 1 });
    const [behind] = group.replicas;
    if (control === 'goOnline') await behind.goOffline();
    await group.primary.call('SET', 'k', 'v');
    await group.primary.goOffline();
    await behind[control]();
    await group.failover();
    expect([await group.primary.call('GET', 'k'), await behind.call('GET', 'k')]).toEqual(['v', 'v']);
  });
});

describe('idle times', () => {
  async function withPendingEntry() {
    const redis = await testServer({ now: NEW_YEAR });
    redis.clock.freeze();
    await redis.call('XADD', 's', '1-1', 'f', 'v');
    await redis.call('XGROUP', 'CREATE', 's', 'g', 0);
    await redis.call('XGROUP', 'CREATECONSUMER', 's', 'g', 'lazy');
    await redis.call('XREADGROUP', 'GROUP', 'g', 'busy', 'STREAMS', 's', '>');
    return redis;
  }

  const idleTimes = async (redis) => ({
    entry: (await redis.call('XPENDING', 's', 'g', '-', '+', 1))[0][2],
    consumers: (await redis.call('XINFO', 'CONSUMERS', 's', 'g')).map((facts) => [facts[5], facts[7]]).join(' '),
  });

  it.each([DAY_MS, -DAY_MS])('are as in the snapshot when it is restored %i ms later', async (jump) => {
    const redis = await withPendingEntry();
    redis.clock.advance(500);
    const saved = redis.snapshot();
    redis.clock.set(redis.clock.now() + jump);
    redis.restore(saved);
    expect(await idleTimes(redis)).toEqual({ entry: 500, consumers: '500,500 500,-1' });
    const claimed = async () => (await redis.call('XAUTOCLAIM', 's', 'g', 'other', 1000, 0, 'JUSTID'))[1];
    expect(await claimed()).toEqual([]);
    redis.clock.advance(500);
    expect(await claimed()).toEqual(['1-1']);
  });

  it('are neither negative nor huge after the clock moves back', async () => {
    const redis = await withPendingEntry();
    await expect(redis.call('AUTH', 'nobody', 'wrong')).rejects.toThrow('WRONGPASS');
    redis.clock.set(redis.clock.now() - DAY_MS);
    expect(await redis.call('OBJECT', 'IDLETIME', 's')).toBe(0);
    expect(await idleTimes(redis)).toEqual({ entry: 0, consumers: '0,0 0,-1' });
    expect((await redis.call('ACL', 'LOG'))[0].join(' ')).toContain('age-seconds 0 ');
    expect(await redis.call('CLIENT', 'LIST')).toContain(' age=0 idle=0 ');
    expect(await redis.call('INFO', 'server')).toContain('uptime_in_seconds:0\r');
  });
});

describe("a node's reset", () => {
  it("leaves the topology's clock, and the other nodes' waits, alone", async () => {
    const cluster = await testCluster({ replicas: 0 });
    const [first, second] = cluster.nodes;
    cluster.clock.freeze();
    cluster.clock.advance(DAY_MS);
    await second.call('SET', 'c', 1, 'EX', 10);
    const popped = second.call('BLPOP', '{c}q', 5);
    first.reset();
    expect([...second.engine.blocking.entries()]).toHaveLength(1);
    cluster.clock.advance(5000);
    expect([await popped, await second.call('TTL', 'c')]).toEqual([null, 5]);
  });

  it('ends a hold on its stream', async () => {
    const group = await testSentinel({ replicas: 1, sentinels: 1 });
    const [replica] = group.replicas;
    await replica.holdStream();
    await group.primary.call('SET', 'k', 'v');
    replica.reset();
    await group.sync();
    expect(await replica.call('GET', 'k')).toBe('v');
  });
});

describe("a topology's reset", () => {
  it('ends outages, holds and faults, and gives back the roles and the clock', async () => {
    const group = await testSentinel({ replicas: 3, sentinels: 2, now: NEW_YEAR });
    const nodes = [group.primary, ...group.replicas];
    const client = ioredisSentinel(group);
    await client.set('old', 1);
    await group.failover(nodes[3]);
    await nodes[0].goOffline();
    await nodes[1].holdStream();
    await nodes[2].call('SHUTDOWN').catch(() => undefined);
    await expect.poll(() => nodes[2].isUp).toBe(false);
    await group.sentinels[0].goOffline();
    group.sentinels[1].faults.fail({ error: 'ERR broken' });
    group.clock.advance(DAY_MS);
    await group.reset();
    expect([group.primary, ...group.replicas].map(({ port }) => port)).toEqual(nodes.map(({ port }) => port));
    expect(group.clock.now()).toBeLessThan(NEW_YEAR + DAY_MS);
    expect(await group.sentinels[1].call('SENTINEL', 'CKQUORUM', 'mymaster')).toContain('2 usable');
    await client.set('new', 1);
    await group.sync();
    expect(await Promise.all(nodes.map((node) => node.call('KEYS', '*')))).toEqual(nodes.map(() => ['new']));
  });

  it('ends a half-done move, and gives back the slots', async () => {
    const cluster = await testCluster();
    const client = ioredisCluster(cluster);
    const slots = await cluster.nodes[0].call('CLUSTER', 'SLOTS');
    await Promise.all(['a', 'b', '{b}left'].map((key) => client.set(key, 1)));
    await cluster.moveSlot(cluster.slotOf('a'), 0);
    await cluster.failover(1);
    const move = await cluster.beginMove(cluster.slotOf('b'), 1, { leave: ['{b}left'] });
    await cluster.reset();
    await expect(move.finish()).rejects.toThrow('ended by a reset');
    expect(await cluster.nodes[0].call('CLUSTER', 'SLOTS')).toEqual(slots);
    expect(await cluster.nodes[0].call('MGET', 'b', '{b}left')).toEqual([null, null]);
    expect(await client.get('a')).toBeNull();
  });

  it('does without a node that was closed, and rejects once all are', async () => {
    const group = await testSentinel({ sentinels: 1 });
    const [heir] = group.replicas;
    await group.primary.close();
    await group.reset();
    expect([group.primary.port, await heir.call('SET', 'k', 'v')]).toEqual([heir.port, 'OK']);
    await group.close();
    await expect(group.reset()).rejects.toThrow('The servers are closed');
  });
});

describe('the url', () => {
  it.each(Object.keys(CLIENTS))('logs %s in', async (name) => {
    const redis = await testServer({ config: { requirepass: 'p@ss:wörd/#%' } });
    expect(await (await CLIENTS[name](redis))('PING')).toBe('PONG');
  });

  it('follows the password, which a sentinel does not have', async () => {
    const { primary, sentinels } = await testSentinel({ replicas: 0, sentinels: 1, config: { requirepass: 'one' } });
    await primary.call('CONFIG', 'SET', 'requirepass', 'two');
    expect([primary, sentinels[0]].map(({ url }) => new URL(url).password)).toEqual(['two', '']);
  });
});
