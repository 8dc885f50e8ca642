import { expect, it } from 'vitest';
import { rawClient, testServer } from '../../support/server.ts';
import { testSentinel } from '../../support/topologies.ts';

const fields = (list) => Object.fromEntries(list.flatMap((name, i) => (i % 2 ? [] : [[name, list[i + 1]]])));
const message = async (client) => (await client.frame()).items.slice(1).map(({ text }) => text);

it('is unknown to a server with data, and knows no data itself', async () => {
  const [sentinel] = (await testSentinel({ replicas: 0, sentinels: 1 })).sentinels;
  await expect((await testServer()).call('SENTINEL', 'MASTERS')).rejects.toThrow("unknown command 'SENTINEL'");
  for (const name of ['GET', 'SELECT', 'CONFIG', 'EVAL'])
    await expect(sentinel.call(name, 0)).rejects.toThrow('unknown command');
  expect(await sentinel.call('ROLE')).toEqual(['sentinel', ['mymaster']]);
  expect(await sentinel.call('INFO')).toContain('redis_mode:sentinel');
});

it('tells where the primary, the replicas and the other sentinels are', async () => {
  const { primary, replicas, sentinels } = await testSentinel({ name: 'cache' });
  const ask = (...words) => sentinels[0].call('SENTINEL', ...words);
  await replicas[1].goOffline();
  expect(await ask('GET-MASTER-ADDR-BY-NAME', 'cache')).toEqual(['127.0.0.1', String(primary.port)]);
  expect(await ask('GET-MASTER-ADDR-BY-NAME', 'other')).toBeNull();
  await expect(ask('MASTER', 'other')).rejects.toThrow('No such master with that name');
  expect((await ask('MASTERS')).map(fields)).toMatchObject([{ name: 'cache', flags: 'master', 'num-slaves': '2' }]);
  expect((await ask('REPLICAS', 'cache')).map(fields)).toMatchObject([
    { port: String(replicas[0].port), flags: 'slave', 'master-link-status': 'ok' },
    { port: String(replicas[1].port), flags: 's_down,slave,disconnected' },
  ]);
  expect((await ask('SENTINELS', 'cache')).map((each) => fields(each).runid)).toEqual([
    sentinels[1].id,
    sentinels[2].id,
  ]);
  expect(await ask('CKQUORUM', 'cache')).toMatch(/^OK 3 usable/);
  await Promise.all(sentinels.slice(1).map((sentinel) => sentinel.goOffline()));
  await expect(ask('CKQUORUM', 'cache')).rejects.toThrow('NOQUORUM 1 usable');
});

it('announces an outage and the switch that SENTINEL FAILOVER starts', async () => {
  const { primary, replicas, sentinels } = await testSentinel({ replicas: 1 });
  const listener = await rawClient(sentinels[1]);
  for (const channel of ['+sdown', '+switch-master']) await listener.call('SUBSCRIBE', channel);
  await primary.goOffline();
  expect(await message(listener)).toEqual(['+sdown', `master mymaster 127.0.0.1 ${primary.port}`]);
  await sentinels[0].call('SENTINEL', 'FAILOVER', 'mymaster');
  expect(await message(listener)).toEqual([
    '+switch-master',
    `mymaster 127.0.0.1 ${primary.port} 127.0.0.1 ${replicas[0].port}`,
  ]);
  await expect(sentinels[0].call('SENTINEL', 'FAILOVER', 'mymaster')).rejects.toThrow('NOGOODSLAVE');
});

it('keeps the roles of its servers from being changed by hand', async () => {
  const { primary, replicas } = await testSentinel({ replicas: 1, sentinels: 1 });
  for (const name of ['REPLICAOF', 'SLAVEOF']) {
    await expect(replicas[0].call(name, 'NO', 'ONE')).rejects.toThrow('Use SENTINEL FAILOVER');
  }
  await expect(primary.call('FAILOVER')).rejects.toThrow('Use SENTINEL FAILOVER');
});

it('has the old primary drop its clients', async () => {
  const group = await testSentinel({ replicas: 1, sentinels: 1 });
  const [idle, subscriber] = [await rawClient(group.primary), await rawClient(group.primary)];
  await idle.call('PING');
  await subscriber.call('SUBSCRIBE', 'news');
  await group.failover();
  await Promise.all([idle.closed, subscriber.closed]);
  await expect(group.replicas[0].call('SET', 'k', 1)).rejects.toThrow('READONLY');
});
