// KILLS=200 makes this the long run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { RdbLoader } from '../../../src/rdb/loader.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { Random } from '../../../src/util/random.ts';
import { fill } from '../../support/datasets.ts';
import { testFolder } from '../../support/disk.ts';
import { RawClient } from '../../support/raw-client.ts';
import { freePort, launch } from '../../support/redis-process.ts';
import { encodeRequest } from '../../support/resp.ts';
import { testStore } from '../../support/store.ts';

const KILLS = Number(process.env.KILLS ?? 5);
const WRITERS = [0, 1, 2];
const BALLAST_KEYS = 3000;
const LONGEST_START_MS = 200;
const LONGEST_DELAY_MS = 50;

/** Each transaction adds one to two counters and a hash field, so a split one shows as a disagreement. */
function transaction(writer, random) {
  const ballast = ['SET', `ballast ${random.below(BALLAST_KEYS)}`, 'x'.repeat(random.below(1000))];
  const commands = [['INCR', `first ${writer}`], ballast, ['HINCRBY', 'all', writer, 1], ['INCR', `last ${writer}`]];
  return [['MULTI'], ...commands, ['EXEC']].map(encodeRequest).join('');
}

/** Goes on until the connection breaks. */
async function untilKilled(port, round) {
  const client = await RawClient.connect(port).catch(() => undefined);
  try {
    while (client !== undefined) await round(client);
  } catch (error) {
    if (!client.isClosed) throw error;
  }
}

async function checkCounts(port, acknowledged) {
  const client = await RawClient.connect(port);
  const number = async (...words) => Number((await client.call(...words)).split('\r\n')[1]);
  for (const writer of WRITERS) {
    const count = await number('GET', `first ${writer}`);
    expect([await number('HGET', 'all', writer), await number('GET', `last ${writer}`)]).toEqual([count, count]);
    // One transaction may have been logged without its reply arriving.
    expect([0, 1]).toContain(count - acknowledged[writer]);
    acknowledged[writer] = count;
  }
  client.close();
}

function checkDump(path) {
  if (!existsSync(path)) return;
  const store = testStore();
  const loader = new RdbLoader(store);
  loader.feed(readFileSync(path));
  loader.end().install();
  const count = (key) => String(store.databases[0].readString(Slice.from(key)));
  for (const writer of WRITERS) expect(count(`first ${writer}`)).toBe(count(`last ${writer}`));
}

test('SIGKILL loses no acknowledged write and splits no transaction', { timeout: 30_000 * KILLS }, async () => {
  const random = new Random(Number(process.env.TEST_SEED ?? 1));
  const cli = join(testFolder(), 'cli.cjs');
  buildSync({ entryPoints: ['src/cli/main.ts'], outfile: cli, bundle: true, platform: 'node' });
  const dir = testFolder();
  const acknowledged = WRITERS.map(() => 0);
  const caught = { saves: 0, rewrites: 0 };
  for (let kills = 0; ; kills++) {
    const port = await freePort();
    const fsync = ['everysec', 'always', 'no'][kills % 3];
    const words = [cli, '--bind', '127.0.0.1', '--port', `${port}`, '--dir', dir, '--appendfsync', fsync];
    if (kills % 4 === 0) {
      const starting = spawn(process.execPath, words, { stdio: 'ignore' });
      setTimeout(() => starting.kill('SIGKILL'), random.below(LONGEST_START_MS));
      await once(starting, 'exit');
    }
    const server = await launch([process.execPath, ...words], port);
    onTestFinished(server.kill);
    await checkCounts(port, acknowledged);
    if (kills === KILLS) break;
    if (kills === 0)
      await fill(
        server,
        Array.from({ length: BALLAST_KEYS }, (_, i) => ['SET', `ballast ${i}`, i]),
      );
    const writing = WRITERS.map((writer) =>
      untilKilled(port, async (client) => {
        client.write(transaction(writer, random));
        for (let queued = 0; queued < 5; queued++) await client.read();
        expect(await client.read()).toMatch(/^\*4/);
        acknowledged[writer]++;
      }),
    );
    // Counting the saves and rewrites that start, and not the time, lets some finish even on a slow machine.
    let toStart = random.below(4);
    const saving = untilKilled(port, async (client) => {
      await sleep(random.below(10));
      if ((await client.call(random.below(2) ? 'BGSAVE' : 'BGREWRITEAOF')).endsWith('started\r\n')) toStart--;
    });
    while (toStart > 0) await sleep(1);
    await sleep(random.below(LONGEST_DELAY_MS));
    await server.kill();
    await Promise.all([...writing, saving]);
    caught.saves += existsSync(join(dir, 'temp-dump.rdb'));
    caught.rewrites += existsSync(join(dir, 'appendonlydir', 'temp-appendonly.aof.base'));
    checkDump(join(dir, 'dump.rdb'));
  }
  if (process.env.KILLS) console.log({ kills: KILLS, caught, transactions: acknowledged.reduce((a, b) => a + b) });
});
