import { describe, expect, test } from 'vitest';
import { EmbeddedClient } from '../../../src/embedded/client.ts';
import { Draw } from '../../reference/draw.ts';
import family from '../../reference/families/streams.ts';
import { observedServer, START } from '../../support/observed-server.ts';

/** A server with the stream `s`, whose one entry is pending for consumer `c` of group `g`. */
async function withGroup(directives?) {
  const server = await observedServer(directives);
  for (const line of ['XADD s 1 f v', 'XGROUP CREATE s g 0', 'XREADGROUP GROUP g c STREAMS s >'])
    await server.run(line);
  const { engine } = server;
  server.log.length = 0;
  return {
    ...server,
    /** Starts a command on a connection of its own, and returns once it is blocked. */
    async block(line) {
      const waiting = engine.blocking.clientCount;
      const reply = new EmbeddedClient(engine).call(line.split(' '), 'text').catch((error) => error.message);
      await expect.poll(() => engine.blocking.clientCount, { interval: 1 }).toBe(waiting + 1);
      return { reply };
    },
    pass(milliseconds) {
      server.advance(milliseconds);
      engine.blocking.followClock();
    },
  };
}

const served = (id, ...extras) => [['s', [[id, ['f', 'v'], ...extras]]]];

describe('blocking reads', () => {
  test('every XREAD gets what is added after it began to wait', async () => {
    const { run, block } = await withGroup();
    const readers = [await block('XREAD BLOCK 0 STREAMS other s $ $'), await block('XREAD BLOCK 0 STREAMS s 1')];
    await run('XADD s 2 f v');
    for (const { reply } of readers) expect(await reply).toEqual(served('2-0'));
  });

  test('XREAD waits on through a deletion, a key of another type and an entry that is too low', async () => {
    const { run, block } = await withGroup();
    const { reply } = await block('XREAD BLOCK 0 STREAMS s 5');
    for (const line of ['DEL s', 'SET s text', 'DEL s', 'XADD s 5 f v', 'XADD s 6 f v']) await run(line);
    expect(await reply).toEqual(served('6-0'));
  });

  test('a group gives each entry to one waiting consumer, the earliest first', async () => {
    const { run, block, pass } = await withGroup();
    const readers = [];
    for (const name of 'abc') readers.push(await block(`XREADGROUP GROUP g ${name} BLOCK 100 STREAMS s >`));
    await run('XADD s 2 f v');
    await run('XADD s 3 f v');
    pass(100);
    expect(await Promise.all(readers.map(({ reply }) => reply))).toEqual([served('2-0'), served('3-0'), null]);
  });

  test.each([
    ['XGROUP DESTROY s g', /^NOGROUP/],
    ['DEL s', /^NOGROUP/],
    ['FLUSHALL', /^NOGROUP/],
    ['SET s text', /^WRONGTYPE/],
  ])('%s ends the wait of a consumer with an error', async (line, error) => {
    const { run, block } = await withGroup();
    const { reply } = await block('XREADGROUP GROUP g w BLOCK 0 STREAMS s >');
    await run(line);
    expect(await reply).toMatch(error);
  });

  test('other changes to the group leave a waiting consumer alone', async () => {
    const { run, block } = await withGroup();
    await block('XREADGROUP GROUP g w BLOCK 0 STREAMS s >');
    await run('XGROUP DELCONSUMER s g w');
    await run('XACK s g 1');
    expect(await run('XINFO CONSUMERS s g')).toHaveLength(1);
  });

  test('CLAIM wakes when a pending entry has been idle for long enough', async () => {
    const { block, pass, engine } = await withGroup();
    const { reply } = await block('XREADGROUP GROUP g w BLOCK 0 CLAIM 500 STREAMS s >');
    pass(499);
    expect(engine.blocking.clientCount).toBe(1);
    pass(1);
    expect(await reply).toEqual(served('1-0', 500, 1));
  });

  test('CLAIM wakes when an entry is released', async () => {
    const { run, block } = await withGroup();
    const { reply } = await block('XREADGROUP GROUP g w BLOCK 0 CLAIM 500 STREAMS s >');
    await run('XNACK s g SILENT IDS 1 1');
    expect(await reply).toEqual(served('1-0', START, 0));
  });
});

describe('time', () => {
  test('automatic ids follow the clock, and keep rising when it steps back', async () => {
    const { run, advance } = await observedServer();
    const ids = [];
    for (const step of [0, 0, 5, -100]) {
      advance(step);
      ids.push(await run('XADD s * f v'));
    }
    expect(ids).toEqual([`${START}-0`, `${START}-1`, `${START + 5}-0`, `${START + 5}-1`]);
  });

  test('an entry can be claimed only once it has been idle for long enough', async () => {
    const { run, advance } = await withGroup();
    advance(99);
    expect(await run('XCLAIM s g d 100 1 JUSTID')).toEqual([]);
    expect(await run('XPENDING s g IDLE 99 - + 1')).toEqual([['1-0', 'c', 99, 1]]);
    advance(1);
    expect(await run('XAUTOCLAIM s g d 100 0 JUSTID')).toEqual(['0-0', ['1-0'], []]);
  });

  test('a repeated message is recognised until its idempotency record expires', async () => {
    const { run, advance } = await observedServer();
    const first = await run('XADD s IDMPAUTO p * a 1 b 2');
    advance(99_000);
    expect(await run('XADD s IDMPAUTO p * b 2 a 1')).toBe(first);
    advance(1000);
    expect(await run('XADD s IDMPAUTO p * a 1 b 2')).toBe(`${START + 100_000}-0`);
  });
});

describe('propagation', () => {
  const claim = (consumer, id, count) =>
    `XCLAIM s g ${consumer} 0 ${id} TIME ${START} RETRYCOUNT ${count} FORCE JUSTID LASTID 1-0`;

  test.each([
    ['XADD s MAXLEN ~ 1 LIMIT 9 * f v', [`XADD s MAXLEN = 1 LIMIT 9 ${START}-0 f v`]],
    ['XTRIM s MINID ~ 2', ['XTRIM s MINID = 2-0']],
    ['XREADGROUP GROUP g d STREAMS s >', ['MULTI', claim('d', '2-0', 1), 'XGROUP SETID s g 2-0 ENTRIESREAD 2', 'EXEC']],
    ['XREADGROUP GROUP g c NOACK STREAMS s >', ['XGROUP SETID s g 2-0 ENTRIESREAD 2']],
    ['XREADGROUP GROUP g d STREAMS s 0', ['XGROUP CREATECONSUMER s g d']],
    ['XAUTOCLAIM s g d 999 0', ['XGROUP CREATECONSUMER s g d']],
    ['XCLAIM s g d 0 9', ['XGROUP CREATECONSUMER s g d']],
    ['XAUTOCLAIM s g d 0 0', [claim('d', '1-0', 2)]],
    ['XCLAIM s g c 0 9 LASTID 2', ['XGROUP SETID s g 2-0 ENTRIESREAD 1']],
  ])('has %s in a form that replays the same', async (line, expected) => {
    const { run, log } = await withGroup({ 'stream-node-max-entries': 1 });
    await run('XADD s 2 f v');
    await run(line);
    expect(log.slice(1)).toEqual(expected);
  });

  test('rebuilds entries, groups and idempotency records on a server with other blocks and another time', async () => {
    const primary = await observedServer({ 'stream-node-max-entries': 2 });
    const replica = await observedServer();
    const follower = replica.engine.internalClient('aof');
    primary.engine.propagation.toAof.on((_, argv) => replica.engine.dispatcher.dispatch(follower, argv));
    const client = new EmbeddedClient(primary.engine);
    // As in Redis, rereading and claiming nothing are not logged, so what they alone change is left out.
    const state = async ({ run }) => {
      const [, length, ...rest] = await run('XINFO STREAM s FULL COUNT 0');
      const groups = rest.pop().map((group) => [group.slice(0, 12), group[13].map((entry) => entry.slice(0, 2))]);
      return [length, rest.slice(4), groups, (await run('XINFO STREAM later')).slice(6)];
    };
    for (let seed = 0; seed < 20; seed++) {
      const draw = new Draw(seed, family.pools);
      const templates = Array.from({ length: 50 }, () => draw.pick(family.commands));
      for (const template of ['FLUSHALL', ...family.setup, ...templates]) {
        const words = typeof template === 'function' ? template(draw) : draw.words(template);
        if (!words.includes('BLOCK')) await client.call(words, 'text').catch(() => undefined);
        primary.advance(1);
      }
      expect(await state(replica)).toEqual(await state(primary));
    }
  });
});
