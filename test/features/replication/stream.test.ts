import { describe, expect, it } from 'vitest';
import { rawClient } from '../../support/server.ts';
import { eventually, inSync, node, pair, replicaOf, syncCounts } from './support.ts';

describe('a replica', () => {
  it.each(['yes', 'no'])('takes a snapshot and then the stream, with repl-diskless-sync %s', async (diskless) => {
    const primary = await node({ 'repl-diskless-sync': diskless });
    await primary.call('RPUSH', 'list', 'a', 'b');
    await primary.call(
      'FUNCTION',
      'LOAD',
      "#!lua name=lib\nredis.register_function{function_name='one', callback=function() return 1 end, flags={'no-writes'}}",
    );
    const replica = await node();
    await replica.call('SET', 'old', 1);
    await replica.call('REPLICAOF', '127.0.0.1', primary.port);
    await inSync(primary, replica);
    await primary.call('EVAL', "redis.call('RPUSH', 'list', 'c') redis.call('SELECT', 3) redis.call('SET', 'k', 1)", 0);
    expect(await primary.call('WAIT', 1, 0)).toBe(1);
    expect(await replica.call('LRANGE', 'list', 0, -1)).toEqual(['a', 'b', 'c']);
    expect(await replica.call('EXISTS', 'old')).toBe(0);
    expect(await replica.call('FCALL', 'one', 0)).toBe(1);
    expect(await replica.info('db3')).toMatch(/^keys=1,/);
  });

  it('misses no write made while its snapshot is being sent', async () => {
    const primary = await node({ 'rdb-key-save-delay': 500 });
    await primary.call('EVAL', "for i = 1, 200 do redis.call('SET', i, 0) end", 0);
    const replica = await node({ replicaof: `127.0.0.1 ${primary.port}` });
    let rounds = 0;
    for (; !replica.replication.isLinkUp; rounds++) await primary.call('INCR', (rounds % 200) + 1);
    await inSync(primary, replica);
    const keys = await replica.call('KEYS', '*');
    expect(keys).toHaveLength(200);
    expect(await replica.call('MGET', ...keys)).toEqual(await primary.call('MGET', ...keys));
  });

  it('resumes after a cut link, in the database that the stream had selected', async () => {
    const [primary, replica] = await pair();
    await primary.call('SELECT', 2);
    await primary.call('INCR', 'n');
    await inSync(primary, replica);
    await Promise.all([primary.call('CLIENT', 'KILL', 'TYPE', 'replica'), primary.call('INCR', 'n')]);
    await inSync(primary, replica);
    await replica.call('SELECT', 2);
    expect(await replica.call('GET', 'n')).toBe('2');
    expect(await syncCounts(primary)).toEqual([1, 1, 0]);
  });

  it('takes a snapshot again if what it missed has left the backlog', async () => {
    const [primary, replica] = await pair({ 'repl-backlog-size': '16kb' });
    replica.replication.hold();
    await primary.call('SET', 'big', 'x'.repeat(100_000));
    await replica.call('CLIENT', 'KILL', 'TYPE', 'master');
    replica.replication.release();
    await inSync(primary, replica);
    expect(await replica.call('STRLEN', 'big')).toBe(100_000);
    expect(await syncCounts(primary)).toEqual([2, 0, 1]);
  });

  it('passes the stream down a chain, whose end may join in any database', async () => {
    const [primary, middle] = await pair();
    await primary.call('SELECT', 5);
    await primary.call('INCR', 'n');
    await inSync(primary, middle);
    const last = await replicaOf(middle);
    const subscriber = await rawClient(last);
    await subscriber.call('SUBSCRIBE', 'news');
    await primary.call('INCR', 'n');
    await primary.call('PUBLISH', 'news', 'hello');
    expect(await subscriber.read()).toContain('hello');
    await inSync(primary, middle, last);
    await last.call('SELECT', 5);
    expect(await last.call('GET', 'n')).toBe('2');
  });

  it('hides an expired key, and keeps it for as long as its primary does', async () => {
    const [primary, replica] = await pair();
    await primary.call('SET', 'n', 1, 'EX', 100);
    await inSync(primary, replica);
    replica.engine.clock.set(replica.engine.clock.now() + 200_000);
    expect([await replica.call('GET', 'n'), await replica.call('DBSIZE')]).toEqual([null, 1]);
    await primary.call('INCR', 'n');
    await primary.call('PERSIST', 'n');
    await inSync(primary, replica);
    expect(await replica.call('GET', 'n')).toBe('2');
    await primary.call('PEXPIRE', 'n', 1);
    await eventually(async () => (await replica.call('DBSIZE')) === 0);
    expect(await syncCounts(primary)).toEqual([1, 0, 0]);
  });

  it('serves stale data while it is held, and catches up when released', async () => {
    const [primary, replica] = await pair();
    replica.replication.hold();
    await primary.call('SET', 'k', 'v');
    expect(await primary.call('WAIT', 1, 20)).toBe(0);
    expect(await replica.call('GET', 'k')).toBe(null);
    const waited = primary.call('WAIT', 1, 0);
    replica.replication.release();
    expect(await waited).toBe(1);
    expect(await replica.call('GET', 'k')).toBe('v');
  });
});

describe('a promotion', () => {
  it('lets the old primary and the other replicas resume', async () => {
    const [primary, first] = await pair();
    const second = await replicaOf(primary);
    await primary.call('INCR', 'n');
    await inSync(primary, first, second);
    const oldId = await primary.info('master_replid');
    await first.call('REPLICAOF', 'NO', 'ONE');
    await first.call('INCR', 'n');
    for (const each of [second, primary]) await each.call('REPLICAOF', '127.0.0.1', first.port);
    await inSync(first, primary, second);
    expect(await first.info('master_replid2')).toBe(oldId);
    expect(await syncCounts(first)).toEqual([0, 2, 0]);
    expect([await primary.call('GET', 'n'), await second.call('GET', 'n')]).toEqual(['2', '2']);
  });

  it('loses what was held, and the old primary loses it too', async () => {
    const [primary, replica] = await pair();
    replica.replication.hold();
    await primary.call('SET', 'lock', 'mine');
    replica.replication.promote();
    primary.replication.follow('127.0.0.1', replica.port);
    await inSync(replica, primary);
    expect([await replica.call('GET', 'lock'), await primary.call('GET', 'lock')]).toEqual([null, null]);
  });

  it('does not let a write from the same transaction as REPLICAOF survive on one side', async () => {
    const [primary, replica] = await pair();
    await replica.call('REPLICAOF', 'NO', 'ONE');
    for (const words of [['MULTI'], ['SET', 'k', 'v'], ['REPLICAOF', '127.0.0.1', replica.port], ['EXEC']]) {
      await primary.call(...words);
    }
    await inSync(replica, primary);
    expect(await primary.call('GET', 'k')).toBe(null);
  });
});
