import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Durability } from '../../../src/engine/ports/durability.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { commonData, contentsOf, fieldDeadlineData, fill, streamAdditions } from '../../support/datasets.ts';
import { breakDisk, filesIn, serverIn, startIn, testFolder } from '../../support/disk.ts';
import { observedServer } from '../../support/observed-server.ts';
import { encodeRequest } from '../../support/resp.ts';
import { rawClient, testServer } from '../../support/server.ts';

const ON = { appendonly: 'yes' };
const EVERYTHING = [...fieldDeadlineData(), ...streamAdditions(), ...commonData()];
const records = (...lines) => lines.map((line) => encodeRequest(line.split(' '))).join('');
const partPath = (dir, suffix) => join(dir, 'appendonlydir', `appendonly.aof.${suffix}`);
const read = (path) => readFileSync(path, 'latin1');
const partsIn = (dir) =>
  Object.keys(filesIn(dir)).flatMap(
    (name) => /^appendonlydir\/(?:appendonly\.aof\.|(?=temp))(.*)/.exec(name)?.[1] ?? [],
  );

/** A folder whose AOF is these increments. */
function folderWith(...increments) {
  const dir = testFolder();
  mkdirSync(join(dir, 'appendonlydir'));
  for (const [i, text] of increments.entries()) {
    writeFileSync(partPath(dir, `${i + 1}.incr.aof`), text, 'latin1');
    appendFileSync(
      partPath(dir, 'manifest'),
      `file appendonly.aof.${i + 1}.incr.aof seq ${i + 1} type i startoffset 7\n`,
    );
  }
  return dir;
}

async function expectSameAfterRestart(server, dir) {
  const expected = await contentsOf(server, { logged: true });
  await server.stop();
  expect(await contentsOf(await startIn(dir, ON), { logged: true })).toEqual(expected);
}

test('every type replays from the AOF', async () => {
  const dir = testFolder();
  const server = await startIn(dir, ON);
  await fill(server, EVERYTHING);
  await expectSameAfterRestart(server, dir);
});

test('a write is in the file when its reply arrives', async () => {
  const dir = testFolder();
  const server = await startIn(dir, ON);
  await server.run('SET k v');
  expect(read(partPath(dir, '1.incr.aof'))).toBe(records('SELECT 0', 'SET k v'));
});

test.each([
  ['yes', '2.base.rdb'],
  ['no', '2.base.aof'],
])('a rewrite (preamble %s) replaces the old files, and keeps the writes made meanwhile', async (preamble, base) => {
  const dir = testFolder();
  const server = await startIn(dir, { ...ON, 'aof-use-rdb-preamble': preamble, 'rdb-key-save-delay': 1000 });
  await fill(server, [...EVERYTHING, ['BGREWRITEAOF']]);
  do
    await fill(server, [
      ['INCR', 'n'],
      ['RPUSH', 'list:small', 'more'],
    ]);
  while (server.info().aof_rewrite_in_progress);
  expect(partsIn(dir)).toEqual([base, '2.incr.aof', 'manifest']);
  await expectSameAfterRestart(server, dir);
});

test('a rewrite that is cut short loses nothing', async () => {
  const dir = testFolder();
  const server = await startIn(dir, { ...ON, 'rdb-key-save-delay': 10_000_000 });
  await fill(server, [['MSET', 'a', 1, 'b', 1], ['BGREWRITEAOF']]);
  await expect.poll(() => partsIn(dir)).toContain('2.incr.aof');
  await server.run('INCR a');
  await expectSameAfterRestart(server, dir);
});

test('an AOF that has outgrown its base is rewritten', async () => {
  const server = await startIn(testFolder(), { ...ON, 'auto-aof-rewrite-min-size': 2000 });
  await fill(server, Array(200).fill(['INCR', 'n']));
  await expect.poll(server.info, { timeout: 30_000 }).toMatchObject({ aof_rewrites: 1, aof_rewrite_in_progress: 0 });
  expect(server.info().aof_current_size).toBeLessThan(500);
});

test('CONFIG SET switches the AOF on from the data as it is, and off again', async () => {
  const dir = testFolder();
  const server = await startIn(dir);
  await fill(server, [
    ['INCR', 'n'],
    ['CONFIG', 'SET', 'appendonly', 'yes'],
    ['INCR', 'n'],
  ]);
  await server.idle();
  await fill(server, [
    ['INCR', 'n'],
    ['CONFIG', 'SET', 'appendonly', 'no'],
    ['INCR', 'n'],
  ]);
  expect(await (await startIn(dir, ON)).run('GET n')).toBe('3');
});

test('shutting down finishes the first base', async () => {
  const dir = testFolder();
  const server = await startIn(dir, { 'rdb-key-save-delay': 10_000_000 });
  await fill(server, [
    ['MSET', 'a', 1, 'b', 1],
    ['CONFIG', 'SET', 'appendonly', 'yes'],
    ['INCR', 'a'],
  ]);
  server.engine.shutdown();
  await server.stop();
  expect(await (await startIn(dir, ON)).run('MGET a b')).toEqual(['2', '1']);
});

test('the AOF follows a change of dir', async () => {
  const dir = testFolder();
  const server = await startIn(testFolder(), { ...ON, 'enable-protected-configs': 'yes' });
  await fill(server, [
    ['INCR', 'n'],
    ['CONFIG', 'SET', 'dir', dir],
    ['INCR', 'n'],
  ]);
  await server.idle();
  await expectSameAfterRestart(server, dir);
});

test('replaying it inside a command propagates nothing again', async () => {
  const dir = testFolder();
  const server = await startIn(dir, { ...ON, 'aof-timestamp-enabled': 'yes' });
  await server.run('INCR n');
  server.engine.dispatcher.asUnit(() => server.engine.service(Durability).disk.reloadAof());
  expect(await server.run('INCR n')).toBe(2);
  expect(read(partPath(dir, '1.incr.aof'))).toMatch(/^#TS:\d+\r\n/);
  await expectSameAfterRestart(server, dir);
});

test('restarting the AOF at once leaves no moment at which the old data would come back', async () => {
  const dir = testFolder();
  const server = await startIn(dir, ON);
  await server.run('SET old 1');
  server.engine.store.flush();
  server.engine.service(Durability).disk.restartAof('now');
  await server.run('SET new 1');
  await expectSameAfterRestart(server, dir);
});

test('a key that has expired by a reload does not come back from the AOF', async () => {
  const dir = testFolder();
  const { engine, run, advance } = await observedServer({ ...ON, dir });
  await run('SET n 10 PX 5');
  advance(10);
  engine.dispatcher.asUnit(() => engine.service(Durability).disk.reload());
  expect(await run('INCR n')).toBe(1);
  engine.service(Durability).disk.reloadAof();
  expect(await run('GET n')).toBe('1');
});

test('no key expires while the AOF replays', async () => {
  const server = await startIn(folderWith(records('SET k 5 PXAT 1000', 'INCR k', 'PERSIST k')), ON);
  expect(await server.run('GET k')).toBe('6');
});

test("an older Redis's single file is moved in as the base, with its RDB preamble", async () => {
  const dir = testFolder();
  const source = await startIn(testFolder());
  await source.run('SET n 1');
  const old = Buffer.concat([...source.engine.service(Durability).encodeNow(), Buffer.from(records('INCR n'))]);
  writeFileSync(join(dir, 'appendonly.aof'), old);
  const server = await startIn(dir, ON);
  expect(await server.run('INCR n')).toBe(3);
  expect(readFileSync(join(dir, 'appendonlydir', 'appendonly.aof'))).toEqual(old);
  await expectSameAfterRestart(server, dir);
});

describe('damage', () => {
  const good = records('SET a 1');
  const transaction = records('MULTI', 'INCR a', 'SET b 1', 'EXEC');

  test('a transaction torn at any byte is dropped whole, and the AOF goes on from there', async () => {
    for (let cut = 1; cut < transaction.length; cut += 3) {
      const dir = folderWith(good + transaction.slice(0, cut));
      const server = await startIn(dir, { ...ON, appendfsync: 'no' });
      expect(await server.run('MGET a b')).toEqual(['1', null]);
      expect(server.lines.join('\n')).toContain('Dropped a torn last record');
      await server.run('DEL a');
      expect(read(partPath(dir, '1.incr.aof'))).toBe(good + records('SELECT 0', 'DEL a'));
    }
  });

  test.each([
    ["expected '*'", [`${good}SET b 1\r\n${good}`]],
    ['expected the end of a line', [good + records('SET b 12').replace('$2', '$1') + good]],
    ['reaches past the end', [good + records('SET b 1').replace('$3', '$300') + good]],
    ['no command "DOCS.SET"', [good + records('DOCS.SET j $ 1')]],
    ['wrong number of arguments', [good + records('SET b')]],
    ['DB index is out of range', [good + records('SELECT 99', 'SET b 1')]],
    ['not the last file', [`${good}*3\r\n`, good]],
    ['aof-load-truncated is no', [`${good}*3\r\n`], { 'aof-load-truncated': 'no' }],
  ])('%s: the start stops with the file and the offset, and changes nothing', async (cause, increments, directives) => {
    const dir = folderWith(...increments);
    const before = filesIn(dir);
    const { message } = await startIn(dir, { ...ON, ...directives }).catch((error) => error);
    expect(message).toContain(`appendonly.aof.1.incr.aof at offset ${good.length}: `);
    expect(message).toContain(cause);
    expect(filesIn(dir)).toEqual(before);
  });

  test('a short damaged tail is dropped if the configuration allows it', async () => {
    const dir = folderWith(`${good}\0\0\0\0`);
    await startIn(dir, { ...ON, 'aof-load-corrupt-tail-max-size': 4 });
    expect(read(partPath(dir, '1.incr.aof'))).toBe(good);
  });

  test('a command that fails is no damaged tail, since cutting there would leave its transaction open', async () => {
    const dir = folderWith(good + records('MULTI', 'INCR a', 'SELECT 99', 'EXEC'));
    const before = filesIn(dir);
    await expect(startIn(dir, { ...ON, 'aof-load-corrupt-tail-max-size': 1000 })).rejects.toThrow('DB index');
    expect(filesIn(dir)).toEqual(before);
  });

  test.each([
    ['it lists no files', ''],
    ['not of the form', 'file a seq x type i\n'],
    ['named by a path', 'file ../dump.rdb seq 1 type h\n'],
    ['two base files', 'file a seq 1 type b\nfile b seq 2 type b\n'],
    ['out of order', 'file a seq 2 type i\nfile b seq 1 type i\n'],
    ['ENOENT', 'file absent seq 1 type i\n'],
  ])('a manifest is checked: %s', async (cause, manifest) => {
    const dir = folderWith(good);
    writeFileSync(partPath(dir, 'manifest'), manifest);
    await expect(startIn(dir, ON)).rejects.toThrow(cause);
  });

  test('files that have lost their manifest are not overwritten', async () => {
    const dir = folderWith(good);
    rmSync(partPath(dir, 'manifest'));
    await expect(startIn(dir, ON)).rejects.toThrow('appendonly.aof.manifest is missing');
  });
});

describe('a failing disk', () => {
  const MISCONF = '-MISCONF Errors writing to the AOF file: No space left on device\r\n';

  test.each([
    ['everysec', ['writeSync']],
    ['always', ['fdatasyncSync', 'fdatasync']],
  ])('acknowledges no write under appendfsync %s, and recovers', async (appendfsync, broken) => {
    const dir = testFolder();
    const server = await startIn(dir, { ...ON, appendfsync });
    const client = await rawClient(server);
    await client.call('SET', 'a', 1);
    const repair = breakDisk(...broken);
    client.write(records('GET a', 'SET b 1', 'ECHO between', 'INCR c'));
    const replies = [await client.read(), await client.read(), await client.read(), await client.read()];
    expect(replies).toEqual(['$1\r\n1\r\n', MISCONF, '$7\r\nbetween\r\n', MISCONF]);
    expect(await client.call('SET', 'refused', 1)).toBe(MISCONF);
    expect(await client.call('EXISTS', 'refused')).toBe(':0\r\n');
    expect(server.info().aof_last_write_status).toBe('err');
    repair();
    await expect.poll(() => client.call('SET', 'd', 1), { timeout: 30_000 }).toBe('+OK\r\n');
    await expectSameAfterRestart(server, dir);
  });

  test('makes a rewrite fail without harm to the AOF', async () => {
    const dir = testFolder();
    const server = await startIn(dir, ON);
    breakDisk('write');
    await fill(server, [['INCR', 'n'], ['BGREWRITEAOF']]);
    await server.idle();
    expect(server.info().aof_last_bgrewrite_status).toBe('err');
    await server.run('INCR n');
    await expectSameAfterRestart(server, dir);
  });
});

describe('WAITAOF', () => {
  test('waits for the fsync of its own writes', async () => {
    const server = await startIn(testFolder(), { ...ON, appendfsync: 'no' });
    const client = await rawClient(server);
    await client.call('SET', 'k', 'v');
    expect(await client.call('WAITAOF', 1, 0, 1)).toBe('*2\r\n:0\r\n:0\r\n');
    expect(await server.run('WAITAOF 1 0 0')).toEqual([1, 0]);
    const waiting = client.call('WAITAOF', 1, 0, 0);
    await server.run('CONFIG SET appendfsync everysec');
    expect(await waiting).toBe('*2\r\n:1\r\n:0\r\n');
  });

  test('fails when the AOF is switched off', async () => {
    const server = await startIn(testFolder(), { ...ON, appendfsync: 'no' });
    const client = await rawClient(server);
    await client.call('SET', 'k', 'v');
    const waiting = client.call('WAITAOF', 1, 0, 0);
    await expect.poll(() => server.engine.blocking.clientCount).toBe(1);
    await server.run('CONFIG SET appendonly no');
    expect(await waiting).toMatch(/^-ERR WAITAOF cannot be used/);
  });
});

test('a replayed command that fails names no key under hide-user-data-from-log', async () => {
  const dir = folderWith(records('XCLAIM secret g c 0 1-1'));
  await startIn(dir, { ...ON, logfile: 'log', 'hide-user-data-from-log': 'yes' });
  expect(read(join(dir, 'log'))).toContain('XCLAIM fails with "NOGROUP (redacted)"');
});

describe('while the AOF loads', () => {
  const SLOWLY = { ...ON, 'key-load-delay': 1000 };
  const filler = records(...Array(200).fill(`RPUSH list ${'x'.repeat(1000)}`));

  test("a client's look at an expired key does not remove it", async () => {
    const server = serverIn(folderWith(records('SET k v PXAT 1000') + filler + records('PERSIST k')), SLOWLY);
    const { store, dispatcher } = server.engine;
    server.engine.service(Durability).progressed.on((progress) => {
      if (progress) dispatcher.asUnit(() => store.databases[0].lookup(Slice.from('k'), 'silent'));
    });
    await server.start();
    expect(await server.run('GET k')).toBe('v');
  });

  test('nothing is evicted, which would leave a key with only its later writes', async () => {
    const server = await startIn(folderWith(filler), { ...SLOWLY, maxmemory: 1, 'maxmemory-policy': 'allkeys-lru' });
    const list = server.engine.store.databases[0].inspect(Slice.from('list'));
    expect(list.value.size).toBe(200);
  });

  test('the controls over data refuse', async () => {
    const server = await testServer({ config: { ...SLOWLY, dir: folderWith(filler) } });
    const restarted = server.restart();
    await expect.poll(() => server.engine.service(Durability).loading, { interval: 1 }).toBeDefined();
    expect(() => server.snapshot()).toThrow('still loading');
    await restarted;
  });
});
