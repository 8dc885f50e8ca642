/** What a test file takes with an embedded server, and with a Redis that it must spawn. Each process is new, and so cold. */
import { resolve } from 'node:path';
import { inTurns, run } from './contenders.ts';
import { median, ratios, spread, table } from './report.ts';

const FURTHER_FILES = 5;

export async function testFile({ node, redisPath, rounds }) {
  const row = table('ms', 'Redis', 'resplica', 'resplica ÷ Redis');
  for (const file of ['cache', 'queue']) {
    const results = await inTurns([redisPath, resolve('dist/index.cjs')], rounds * 3, async (server) =>
      JSON.parse((await run(node, ['bench/test-file-process.mjs', file, String(1 + FURTHER_FILES), server])).stdout),
    );
    const report = (title, pick) => {
      const [redis, resplica] = results.map((processes) => processes.map(pick));
      row(`${file}, ${title}`, spread(redis, 0), spread(resplica, 0), spread(ratios(resplica, redis)));
    };
    report("a process's first file", ([first]) => first);
    report('its next five', (times) => median(times.slice(1)));
  }
}
