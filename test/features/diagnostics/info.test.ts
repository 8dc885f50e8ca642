import { expect, it } from 'vitest';
import { rawClient, testServer } from '../../support/server.ts';

it('reports Redis 8.8, and its own version beside it', async () => {
  expect(await (await testServer()).call('INFO')).toMatch(
    /^# Server\r\nredis_version:8\.8\.0\r\nresplica_version:\d+\.\d+\.\d+\r\n/,
  );
});

it('counts calls, errors, hits and keys until the counters are reset', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  for (const line of ['SET a x EX 100', 'GET a', 'GET b', 'GET', 'INCR a']) await client.call(...line.split(' '));
  const info = await server.call('INFO', 'all');
  expect(info).toMatch(/cmdstat_get:calls=2,.*,rejected_calls=1,failed_calls=0/);
  expect(info).toMatch(/cmdstat_incr:calls=1,.*,rejected_calls=0,failed_calls=1/);
  for (const line of ['errorstat_ERR:count=2', 'keyspace_hits:1', 'keyspace_misses:1', 'db0:keys=1,expires=1']) {
    expect(info).toContain(line);
  }
  await server.call('CONFIG', 'RESETSTAT');
  expect(await server.call('INFO', 'errorstats')).toBe('# Errorstats\r\n');
});

it('gives each field once, though many features contribute', async () => {
  const names = (await (await testServer()).call('INFO', 'everything')).match(/^(?!module:)\w+:/gm);
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
});
