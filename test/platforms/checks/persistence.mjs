import assert from 'node:assert/strict';
import { existsSync, readdirSync, renameSync, rmSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ask, check, folder, saved, server, until } from './support.mjs';

const KINDS = { dump: { save: '3600 1' }, AOF: { appendonly: 'yes' } };
const BULK = "for i = 1, 3000 do redis.call('set', 'key' .. i, string.rep(redis.sha1hex(i), 50)) end";

async function keysIn(dir, config) {
  const redis = await server({ dir, ...config });
  const count = await redis.call('DBSIZE');
  await redis.close();
  assert.deepEqual(
    readdirSync(dir).filter((name) => /^(set-aside|temp|\.)/.test(name)),
    [],
  );
  return count;
}

for (const [kind, config] of Object.entries(KINDS)) {
  const inBackground = kind === 'dump' ? 'BGSAVE' : 'BGREWRITEAOF';

  check(`the ${kind} is written in the background, and loads`, async () => {
    const dir = folder();
    const redis = await server({ dir, ...config });
    await redis.call('EVAL', BULK, 0);
    await redis.call(inBackground);
    await saved(redis);
    assert.doesNotMatch(await redis.call('INFO', 'persistence'), /status:err/);
    await redis.restart();
    assert.equal(await redis.call('DBSIZE'), 3000);
  });

  check(`closing at any point of ${inBackground} keeps the data, and leaves no file open`, async () => {
    for (const turns of [0, 1, 3, 10]) {
      const dir = folder();
      const redis = await server({ dir, ...config });
      await redis.call('EVAL', BULK, 0);
      await redis.call(inBackground);
      for (let i = 0; i < turns; i++) await nextTurn();
      await redis.call('SET', 'last', 'write');
      await redis.close();
      // Windows refuses this while a file in the folder is open.
      const moved = join(folder(), 'moved');
      renameSync(dir, moved);
      assert.equal(await keysIn(moved, config), 3001);
    }
  });

  check(`the ${kind} is written again if it is deleted under the server`, async () => {
    const dir = folder();
    const redis = await server({ dir, ...config }, { data: { k: 'v' } });
    await redis.call(inBackground);
    await saved(redis);
    const file = join(dir, kind === 'dump' ? 'dump.rdb' : 'appendonlydir/appendonly.aof.manifest');
    rmSync(file);
    await until(() => existsSync(file));
    await redis.restart();
    assert.equal(await redis.call('GET', 'k'), 'v');
  });
}

check('the AOF is written again if its open increment is cut short', async () => {
  const dir = folder();
  const redis = await server({ dir, ...KINDS.AOF });
  await ask(redis.port, 'SET a 1');
  truncateSync(join(dir, 'appendonlydir/appendonly.aof.1.incr.aof'));
  await ask(redis.port, 'SET b 2');
  await redis.close();
  assert.equal(await keysIn(dir, KINDS.AOF), 2);
});

check('the AOF can be switched off and on again at once', async () => {
  const dir = folder();
  const redis = await server({ dir });
  await redis.call('EVAL', BULK, 0);
  for (const value of ['yes', 'no', 'yes', 'no', 'yes']) {
    await redis.call('CONFIG', 'SET', 'appendonly', value);
    await nextTurn();
  }
  await saved(redis);
  assert.match(await redis.call('INFO', 'persistence'), /aof_rewrites_consecutive_failures:0/);
  assert.equal(await ask(redis.port, 'SET k v', 'WAITAOF 1 0 0'), '+OK\r\n*2\r\n:1\r\n:0\r\n');
  await redis.close();
  assert.equal(await keysIn(dir, KINDS.AOF), 3001);
});

check('a start loads the newer of the dump and the AOF', async () => {
  const dir = folder();
  for (const [i, config] of [KINDS.AOF, KINDS.dump, KINDS.AOF, KINDS.dump].entries()) {
    const redis = await server({ dir, ...config });
    assert.equal(await redis.call('INCR', 'n'), i + 1);
    await redis.close();
  }
  assert.equal(await keysIn(dir, KINDS.dump), 1);
});

check('a server with no files saves in a temporary folder, which a reset empties and closing removes', async () => {
  const redis = await server();
  await redis.call('EVAL', BULK, 0);
  await redis.call('SAVE');
  const [, dir] = await redis.call('CONFIG', 'GET', 'dir');
  await redis.call('CONFIG', 'SET', 'appendonly', 'yes');
  await nextTurn();
  redis.reset();
  await redis.restart();
  assert.equal(await redis.call('DBSIZE'), 0);
  await redis.close();
  assert.equal(existsSync(dir), false);
});

check('a lock keeps a second server out, but not once its pid belongs to another process', async () => {
  const config = { dir: folder(), ...KINDS.dump };
  const first = await server(config);
  await assert.rejects(server(config), /in use by another server/);
  const [claim] = readdirSync(config.dir);
  await first.close();
  // This process has the pid, and did not start when the claim says, or the claim does not say.
  const stale = join(config.dir, claim.replace(/\d+$/, '0'));
  writeFileSync(stale, '');
  utimesSync(stale, new Date(), new Date(Date.now() - 31_000));
  assert.equal(await keysIn(config.dir, KINDS.dump), 0);
});
