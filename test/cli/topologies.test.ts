import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually } from '../support/clients.ts';
import { folderWith } from '../support/files.ts';
import { CODE_AFTER_SIGTERM, useProgram } from '../support/program.ts';
import { rawClient, testServer } from '../support/server.ts';
import { ioredisCluster, ioredisSentinel } from '../support/topologies.ts';

const run = useProgram();

/** Gives the servers in the order in which the program names them. */
async function running(line, cwd?) {
  const program = run(line.split(' '), cwd);
  let printed = '';
  program.child.stdout.on('data', (text) => {
    printed += text;
  });
  await program.prints('Ready to accept connections');
  const servers = [...printed.matchAll(/(127\.0\.0\.1):(\d+)/g)].map(([, host, port]) => ({
    host,
    port: Number(port),
  }));
  return { ...program, servers };
}

test('resplica cluster serves a cluster that fails over on request, and leaves no file', async () => {
  const cwd = folderWith();
  const { servers, child, ended } = await running('cluster --port 0 --shards 2 --requirepass sesame', cwd);
  expect(servers).toHaveLength(4);
  const redis = ioredisCluster({ nodes: servers }, { redisOptions: { password: 'sesame' } });
  await Promise.all([redis.set('a', 1), redis.set('b', 2)]);
  const replica = await rawClient(servers[1]);
  expect(await replica.call('PING')).toMatch(/^-NOAUTH/);
  await replica.call('AUTH', 'sesame');
  await replica.call('CLUSTER', 'FAILOVER');
  await eventually(async () => expect(await replica.call('GET', 'b')).toBe('$1\r\n2\r\n'));
  expect([await redis.incr('a'), await redis.incr('b')]).toEqual([2, 3]);
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({
    code: CODE_AFTER_SIGTERM,
    stderr: '',
    stdout: expect.stringContaining('development and tests'),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test('resplica sentinel replaces a primary that was shut down, and leaves once every server is', async () => {
  const { servers, ended } = await running(
    'sentinel --port 0 --sentinel-port 0 --name cache --replicas 1 --sentinels 1',
  );
  const [sentinel, primary] = await Promise.all(servers.slice(0, 2).map((server) => rawClient(server)));
  const redis = ioredisSentinel({ name: 'cache', sentinels: [servers[0]] });
  await redis.set('k', 'kept');
  primary.send('SHUTDOWN');
  await primary.closed;
  expect(await sentinel.call('SENTINEL', 'FAILOVER', 'cache')).toBe('+OK\r\n');
  expect(await redis.get('k')).toBe('kept');
  const replica = await rawClient(servers[2]);
  expect(await replica.call('ROLE')).toContain('master');
  redis.disconnect();
  for (const client of [replica, sentinel]) client.send('SHUTDOWN');
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test.each(['cluster', 'sentinel'])('resplica %s --help shows its flags', async (name) => {
  const stdout = expect.stringContaining(`resplica ${name} [--`);
  expect(await run([name, '--help']).ended).toMatchObject({ code: 0, stdout });
});

test.each([
  ['cluster --shards many', "--shards takes a whole number, not 'many'"],
  ['cluster --shards 0', 'shards must be a whole number of at least 1'],
  ['cluster --port 65535', 'run past 65535'],
  ['sentinel --name a b', '--name takes one value'],
  ['sentinel --appendonly yes', 'in memory only'],
])('resplica %s is refused in one line', async (line, complaint) => {
  const { code, stderr } = await run(line.split(' ')).ended;
  expect([code, stderr.trimEnd().split('\n')]).toEqual([1, [expect.stringContaining(complaint)]]);
});

test('a port that is taken is named, with what to do', async () => {
  const { port } = await testServer();
  const { code, stderr } = await run(['sentinel', '--port', 0, '--sentinels', 1, '--sentinel-port', port]).ended;
  expect([code, stderr]).toEqual([1, expect.stringMatching(`${port}: .*choose other ports`)]);
});

test.each([
  ['sentinel --port 0 --sentinel-port 0 --replicas 1 --sentinels 1 --down-after-milliseconds 50', 1],
  ['cluster --port 0 --cluster-node-timeout 50', 0],
])('resplica %s fails over by itself', async (line, primary) => {
  const { servers } = await running(line);
  const role = async () => (await rawClient(servers[primary + 1])).call('ROLE');
  expect(await role()).toContain('slave');
  (await rawClient(servers[primary])).send('SHUTDOWN');
  await eventually(async () => expect(await role()).toContain('master'));
});
