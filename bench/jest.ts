import { cpSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { inTurns, run } from './contenders.ts';
import { ratios, spread, table } from './report.ts';

const FILES = 20;

/** Five tests of strings, hashes, sorted sets and a script, through a client that connects as it is imported. */
const TESTS = `
const { Redis } = require('ioredis');
const client = new Redis(process.env.REDIS_URL);
if (process.env.NEEDS_FLUSH) afterEach(() => client.flushall());
afterAll(() => client.quit());
test.each([1, 2, 3, 4, 5])('test %i', async () => {
  for (let i = 1; i <= 10; i++) {
    await client.set('session:' + i, 'open', 'EX', 60);
    await client.multi().hset('user:' + i, 'name', 'Ada').zadd('scores', i, 'user:' + i).exec();
    expect(await client.eval("return redis.call('INCR', KEYS[1])", 1, 'visits')).toBe(i);
  }
  expect(await client.zrevrange('scores', 0, 0)).toEqual(['user:10']);
});`;

/** The quickest way to a native Redis for each file: it is ready when it says so, and is killed with no save. */
const nativeEnvironment = (redisPath) => `
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { createServer } = require('node:net');
module.exports = class extends require('jest-environment-node').TestEnvironment {
  async setup() {
    await super.setup();
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    const { port } = probe.address();
    await once(probe.close(), 'close');
    this.redis = spawn(${JSON.stringify(redisPath)}, ['--bind', '127.0.0.1', '--port', port, '--save', '']);
    await new Promise((ready, fail) => {
      this.redis.on('exit', fail).stdout.on('data', (text) => text.includes('Ready to accept') && ready());
    });
    Object.assign(this.global.process.env, { REDIS_URL: 'redis://127.0.0.1:' + port, NEEDS_FLUSH: 'yes' });
  }
  async teardown() {
    this.redis.kill('SIGKILL');
    await super.teardown();
  }
};`;

/** It installs the Jest example's packages, and so needs the npm registry. */
export async function jest({ node, redisPath, rounds }) {
  const scratch = mkdtempSync(join(tmpdir(), 'resplica-bench-'));
  try {
    const cwd = join(scratch, 'project');
    const { stdout } = await run('npm', ['pack', '--silent', '--pack-destination', scratch]);
    renameSync(join(scratch, stdout.trim()), join(scratch, 'resplica.tgz'));
    cpSync('test/examples/jest/package.json', join(cwd, 'package.json'));
    await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund'], { cwd });
    for (let i = 0; i < FILES; i++) writeFileSync(join(cwd, `${i}.test.js`), TESTS);
    writeFileSync(join(cwd, 'native.js'), nativeEnvironment(resolve(redisPath)));

    const configs = [{ testEnvironment: './native.js' }, { preset: 'resplica' }];
    const secondsWith = (workers) => async (config) => {
      const settings = JSON.stringify({ ...config, cacheDirectory: join(scratch, 'cache') });
      const startedAt = performance.now();
      await run(node, ['node_modules/jest/bin/jest.js', `--maxWorkers=${workers}`, '--config', settings], { cwd });
      return (performance.now() - startedAt) / 1000;
    };
    // This fills Jest's cache of transformed files.
    await inTurns(configs, 1, secondsWith(1));
    const row = table(`${FILES} files, s`, 'a native Redis for each', "preset: 'resplica'", 'resplica ÷ Redis');
    for (const workers of [1, 2]) {
      const [native, preset] = await inTurns(configs, rounds, secondsWith(workers));
      row(`--maxWorkers=${workers}`, spread(native), spread(preset), spread(ratios(preset, native)));
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
