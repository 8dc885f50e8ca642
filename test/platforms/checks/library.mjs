import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { startCluster, startSentinel, startServer } from 'resplica';
import { ask, atEnd, check, server, until } from './support.mjs';

check('the library serves through import and require, and its clock moves', async () => {
  assert.equal(createRequire(import.meta.url)('resplica').startServer, startServer);
  const redis = await server();
  assert.equal(await ask(redis.port, 'SET k v EX 60', 'GET k'), '+OK\r\n$1\r\nv\r\n');
  redis.clock.advance(60_000);
  assert.equal(await redis.call('GET', 'k'), null);
});

check('time is measured: a wait times out, and INFO holds only numbers that are numbers', async () => {
  const redis = await server();
  assert.equal(await ask(redis.port, 'BLPOP q 0.05'), '*-1\r\n');
  const info = await redis.call('INFO', 'everything');
  assert.match(info, /cmdstat_blpop:calls=1,usec=\d+,/);
  assert.doesNotMatch(info, /NaN|undefined|Infinity/);
});

check('a large value and a crowd of clients are served', async () => {
  const { port } = await server();
  const replies = await ask(port, 'SETRANGE k 7999999 x', 'GET k');
  assert.equal(replies.length, ':8000000\r\n$8000000\r\n\r\n'.length + 8_000_000);
  const counts = await Promise.all(Array.from({ length: 100 }, () => ask(port, 'INCR n')));
  assert.equal(new Set(counts).size, 100);
});

check('scripts and functions run, and an endless one can be killed', async () => {
  const redis = await server({ 'busy-reply-threshold': 20 });
  const script =
    "local t = {} for i = 1, 200000 do t[i] = 'x' .. i end return {#t, cjson.encode({redis.call('incr', 'n')})}";
  assert.deepEqual(await redis.call('EVAL', script, 0), [200_000, '[1]']);
  await redis.call('FUNCTION', 'LOAD', "#!lua name=l\nredis.register_function('f', function(_, a) return a[1] end)");
  assert.equal(await redis.call('FCALL', 'f', 0, 'é'), 'é');
  assert.match(await ask(redis.port, 'EVAL "local function f() return 1 + f() end return f()" 0'), /stack overflow/);
  const endless = ask(redis.port, 'EVAL "while true do end" 0');
  await until(async () => (await ask(redis.port, 'SCRIPT KILL')) === '+OK\r\n');
  assert.match(await endless, /killed by user/);
});

check('the modules answer, and their values survive a reload', async () => {
  const redis = await server({ 'enable-debug-command': 'yes' });
  const writes = ['JSON.SET j $ [1,2.5]', 'BF.ADD b x', 'TS.ADD t 1 2', 'VADD v VALUES 2 1 0 e', 'ARSET a 9 x'];
  assert.doesNotMatch(await ask(redis.port, ...writes, 'DEBUG RELOAD'), /^-/m);
  assert.equal(await redis.call('JSON.GET', 'j', '$[?(@>2)]'), '[2.5]');
  assert.equal(await redis.call('BF.EXISTS', 'b', 'x'), 1);
  assert.deepEqual(await redis.call('TS.GET', 't'), [1, '2']);
  assert.deepEqual(await redis.call('VSIM', 'v', 'VALUES', 2, 1, 1), ['e']);
  assert.equal(await redis.call('ARGET', 'a', 9), 'x');
});

check('a server in a thread answers calls, sockets and the controls', async () => {
  const redis = await server({}, { thread: true, data: { k: 'v' } });
  assert.equal(await ask(redis.port, 'EXPIRE k 5'), ':1\r\n');
  assert.equal(await redis.call('GET', 'k'), 'v');
  redis.clock.advance(5000);
  assert.deepEqual(redis.getData(), {});
});

check('a replica syncs and follows, and MIGRATE moves a key', async () => {
  const [primary, replica, other] = [await server({}, { data: { a: '1' } }), await server(), await server()];
  await replica.call('REPLICAOF', primary.host, primary.port);
  await until(async () => /master_link_status:up/.test(await replica.call('INFO', 'replication')));
  assert.equal(await ask(primary.port, 'SET b 2', 'WAIT 1 0'), '+OK\r\n:1\r\n');
  assert.deepEqual(replica.getData(), { a: '1', b: '2' });
  assert.equal(await primary.call('MIGRATE', other.host, other.port, 'a', 0, 30_000), 'OK');
  assert.deepEqual(other.getData(), { a: '1' });
});

check('a cluster redirects, and a Sentinel group fails over with its data', async () => {
  const cluster = await startCluster({ shards: 2, replicas: 1 });
  atEnd(() => cluster.close());
  const replies = await Promise.all(cluster.nodes.map(({ port }) => ask(port, 'SET k v')));
  assert.deepEqual(replies.map((reply) => reply.split(/\s/)[0]).sort(), ['+OK', '-MOVED', '-MOVED', '-MOVED']);
  const group = await startSentinel({ replicas: 1, sentinels: 1 });
  atEnd(() => group.close());
  const { port } = group.primary;
  await ask(port, 'SET k v', 'WAIT 1 0');
  await group.failover();
  assert.notEqual(group.primary.port, port);
  assert.equal(await ask(group.primary.port, 'APPEND k w'), ':2\r\n');
});
