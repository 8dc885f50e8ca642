import { describe, expect, test } from 'vitest';
import { observedServer, START } from '../../support/observed-server.ts';

describe.each([
  ['listpackex', 512],
  ['hashtable', 0],
])('in a %s', (_, maxEntries) => {
  const start = () => observedServer({ 'hash-max-listpack-entries': maxEntries });

  test('a field lives through its last millisecond, and the key goes with its last field', async () => {
    const { run, advance, log, events } = await start();
    await run('HSETEX h PX 100 FIELDS 1 a 1');
    await run('HSETEX h PX 1500 FIELDS 1 b 2');
    expect(await run('HTTL h FIELDS 3 a b c')).toEqual([1, 2, -2]);
    advance(100);
    expect(await run('HMGET h a b')).toEqual(['1', '2']);
    advance(1);
    expect(await run('HGETALL h')).toEqual(['b', '2']);
    advance(1400);
    expect(await run('HLEN h')).toBe(0);
    expect(log.slice(2)).toEqual(['HDEL h a', 'HDEL h b']);
    expect(events.filter((event) => /hexpired|del/.test(event))).toEqual(['hexpired h a', 'hexpired h b', 'del h']);
  });

  test('fields expire although nobody reads them', async () => {
    const { run, advance, events } = await start();
    await run('HSETEX h EX 1 FIELDS 2 a 1 b 2');
    advance(1001);
    await expect.poll(() => events.at(-1)).toBe('del h');
  });

  test('a replica hides expired fields, and keeps them until its primary deletes them', async () => {
    const { run, advance, engine } = await start();
    await run('HSETEX h PX 10 FIELDS 3 a 1 b 2 c 3');
    await run('HSETEX h PX 20 FIELDS 1 d 4');
    engine.store.expiry = 'hide';
    advance(11);
    expect(await run('HMGET h a d')).toEqual([null, '4']);
    expect(await run('HGETALL h')).toEqual(['d', '4']);
    expect(await run('HSCAN h 0 COUNT 100')).toEqual(['0', ['d', '4']]);
    expect(await run('HPTTL h FIELDS 2 a d')).toEqual([-2, 9]);
    expect(await run('HRANDFIELD h')).toBe('d');
    expect(await run('HRANDFIELD h -2')).toEqual(['d', 'd']);
    advance(10);
    expect([await run('HRANDFIELD h'), await run('HRANDFIELD h -2'), await run('HKEYS h')]).toEqual([null, [], []]);
    expect(await run('HLEN h')).toBe(4);
  });

  test('an AOF being replayed keeps a field whose deadline has passed, even a deadline of zero', async () => {
    const { run, engine } = await start();
    engine.store.expiry = 'ignore';
    await run('HSETEX h PXAT 0 FIELDS 1 a 1');
    expect(await run('HGET h a')).toBe('1');
    engine.store.expiry = 'remove';
    expect(await run('HGET h a')).toBe(null);
  });
});

test.each([
  ['HEXPIRE h 10 NX FIELDS 3 a b x', `HPEXPIREAT h ${START + 10_000} FIELDS 1 a`],
  ['HPEXPIRE h 0 FIELDS 2 a b', 'MULTI,HDEL h a,HDEL h b,EXEC'],
  ['HEXPIRE h 10 FIELDS 1 x', ''],
  ['HGETEX h FIELDS 1 a PX 5', `HPEXPIREAT h ${START + 5} FIELDS 1 a`],
  ['HGETEX h PERSIST FIELDS 1 b', 'HPERSIST h FIELDS 1 b'],
  ['HGETEX h PERSIST FIELDS 1 a', ''],
  ['HGETDEL h FIELDS 2 a x', 'HDEL h a x'],
  ['HSETEX h FXX EX 1 FIELDS 1 a 2', `HSETEX h FXX PXAT ${START + 1000} FIELDS 1 a 2`],
  ['HSETEX h EX 0 FIELDS 1 a 2', 'HDEL h a'],
  ['HINCRBYFLOAT h b 0.5', 'HSETEX h KEEPTTL FIELDS 1 b 2.5'],
  ['HINCRBYFLOAT untimed f 0.5', 'HSET untimed f 0.5'],
])('%s is logged in a form that replays the same at any time', async (line, logged) => {
  const { run, log } = await observedServer();
  await run('HSET h a 1');
  await run('HSETEX h EX 100 FIELDS 1 b 2');
  await run(line);
  expect(log.slice(2).join()).toBe(logged);
});
