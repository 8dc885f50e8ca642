// What all runners share. test/package/runners has the runners themselves.
import { describe, expect, it, onTestFinished } from 'vitest';
import { TestFile } from '../../../src/embedded/runners/test-file.ts';

async function started(options = {}, variables = {}) {
  const file = await TestFile.start(options, [variables]);
  onTestFinished(() => file.close());
  return file;
}

async function reportOf(test, options = {}) {
  const file = await started(options);
  await file.beginTest();
  await test(file.redis);
  return file.endTest(true);
}

describe("a test file's server", () => {
  it('sets the variables, and puts the old ones back', async () => {
    const variables = { REDIS_URL: 'old' };
    const file = await started({ env: ({ port }) => ({ CACHE_PORT: port }) }, variables);
    const { url, host, port } = file.redis;
    expect(variables).toEqual({ REDIS_URL: url, REDIS_HOST: host, REDIS_PORT: `${port}`, CACHE_PORT: `${port}` });
    await file.close();
    expect(variables).toEqual({ REDIS_URL: 'old' });
  });

  it("undoes a suite's settings and clock when the suite ends", async () => {
    const file = await started({ now: 0 });
    const { redis } = file;
    await file.beginSuite();
    await redis.call('CONFIG', 'SET', 'maxmemory', '100mb');
    redis.clock.advance(1e9);
    await file.beginTest();
    await file.endTest(false);
    expect(await redis.call('CONFIG', 'GET', 'maxmemory')).toEqual(['maxmemory', '104857600']);
    expect(redis.clock.now()).toBeGreaterThanOrEqual(1e9);
    await file.endSuite();
    expect(await redis.call('CONFIG', 'GET', 'maxmemory')).toEqual(['maxmemory', '0']);
    expect(redis.clock.now()).toBeLessThan(1e9);
  });

  it('keeps what a test left, under reset: false', async () => {
    const file = await started({ reset: false });
    await file.beginTest();
    file.redis.setData({ key: 'value' });
    await file.endTest(false);
    expect(file.redis.getData()).toEqual({ key: 'value' });
  });

  it('goes on after a test has shut the server down', async () => {
    const file = await started({ data: { key: 'value' } });
    await file.beginTest();
    await file.redis.call('SHUTDOWN', 'NOSAVE').catch(() => {});
    await file.endTest(false);
    expect(await file.redis.call('GET', 'key')).toBe('value');
  });
});

describe("a failed test's report", () => {
  it('is brief however much the test did', async () => {
    const report = await reportOf(async (redis) => {
      for (let i = 0; i < 50; i++) await redis.call('SET', `${i}\x1b[2J${'k'.repeat(999)}`, 'v\n'.repeat(999));
    });
    const lines = report.split('\n');
    expect(lines).toHaveLength(22);
    expect([lines[0], lines[11]]).toEqual([
      'Redis commands, the last 10 of 50:',
      'Redis keys in database 0, the first 10 of 50:',
    ]);
    expect(lines.filter((line) => line.length > 160 || line.includes('\x1b'))).toEqual([]);
  });

  it('shows no password', async () => {
    const report = await reportOf(async (redis) => {
      await redis.call('AUTH', 'ada', 'hunter2').catch(() => {});
      await redis.call('CONFIG', 'SET', 'masterauth', 'hunter2');
      await redis.call('CONFIG', 'GET', 'masterauth');
    });
    expect(report).toContain("AUTH (redacted) -> error 'WRONGPASS'");
    expect(report).not.toContain('hunter2');
  });

  it('is left out if the test did not use Redis, or under report: false', async () => {
    expect(await reportOf(() => {})).toBeUndefined();
    expect(await reportOf((redis) => redis.call('SET', 'k', 'v'), { report: false })).toBeUndefined();
  });
});
