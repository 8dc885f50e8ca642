import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { buildBrowserModule } from '../../.tools/browser.mjs';
import { useChromium } from './chromium.ts';
import { useModulePage } from './pages.ts';

const open = useModulePage(useChromium());

/** Runs the function in a page, with a server and the argument. */
async function withServer(use, argument?) {
  const page = await open();
  const server = await page.evaluateHandle(() => resplica.startServer({ now: Date.UTC(2030, 0, 1) }));
  return server.evaluate(use, argument);
}

/** Each command's reply, or its error's message. */
const repliesTo = (...commands) =>
  withServer(async (redis, commands) => {
    const replies = [];
    for (const words of commands) replies.push(await redis.call(...words).catch((error) => error.message));
    return replies;
  }, commands);

test('text and bytes go in and come out, and the page gets no global of Node', async () => {
  const result = await withServer(async (redis) => {
    await redis.call('MSET', 'text', 'żółć 🙂', 'bytes', new Uint8Array([0, 255]));
    const bytes = await redis.callBuffer('GET', 'bytes');
    const mistake = await redis.call('SET', 'k', undefined).catch((error) => error.message);
    const globals = ['Buffer', 'process'].filter((name) => name in globalThis);
    return [await redis.call('GET', 'text'), bytes instanceof Uint8Array && [...bytes], mistake, globals];
  });
  expect(result).toEqual(['żółć 🙂', [0, 255], expect.stringContaining('not undefined'), []]);
});

test('the clock expires keys and ends a blocking command', async () => {
  const result = await withServer(async (redis) => {
    await redis.call('SET', 'session', 'ada', 'EX', 60);
    const popping = redis.call('BLPOP', 'jobs', 3600);
    redis.clock.advance(3_600_001);
    return [await popping, await redis.call('GET', 'session')];
  });
  expect(result).toEqual([null, null]);
});

test('snapshots, checkpoints and plain data work', async () => {
  const result = await withServer(async (redis) => {
    redis.setData({ list: ['a', 'b'], user: { name: 'Ada' }, bytes: new Uint8Array([200]), long: 'ab'.repeat(50_000) });
    redis.checkpoint();
    await redis.call('DEL', 'list', 'long', 'bytes');
    const snapshot = redis.snapshot();
    redis.reset();
    const { list, bytes, long } = redis.getData();
    redis.restore(snapshot);
    return [list, [...bytes], long.length, redis.getData()];
  });
  expect(result).toEqual([['a', 'b'], [200], 100_000, { user: { name: 'Ada' } }]);
});

test('faults, events and a restart work', async () => {
  const result = await withServer(async (redis) => {
    const heard = redis.waitFor('reply', 'SET');
    await redis.call('SET', 'k', 'v');
    redis.faults.fail({ command: 'GET', error: 'ERR injected' });
    const error = await redis.call('GET', 'k').catch(({ message }) => message);
    redis.faults.dropReply({ command: 'INCR', times: 1 });
    const dropped = await redis.call('INCR', 'n').catch(({ message }) => message);
    const next = await redis.call('INCR', 'n');
    await redis.restart();
    return [(await heard).args, error, dropped, next, await redis.call('DBSIZE')];
  });
  expect(result).toEqual([['k', 'v'], 'ERR injected', 'The connection is closed', 2, 0]);
});

test('scripts and passwords have the usual digests', async () => {
  const script = "return cjson.encode({redis.call('INCRBY', KEYS[1], 2), 'é'})";
  const sha = createHash('sha1').update(script).digest('hex');
  const replies = await repliesTo(
    ['SCRIPT', 'LOAD', script],
    ['EVALSHA', sha, 1, 'n'],
    ['ACL', 'SETUSER', 'ada', 'on', `#${createHash('sha256').update('sé').digest('hex')}`],
    ['AUTH', 'ada', 'se'],
    ['AUTH', 'ada', 'sé'],
  );
  expect(replies).toEqual([sha, '[2,"é"]', 'OK', expect.stringContaining('WRONGPASS'), 'OK']);
});

test('search stems English and other languages, and finds names by their sound', async () => {
  const replies = await repliesTo(
    ['FT.CREATE', 'en', 'PREFIX', 1, 'en:', 'SCHEMA', 't', 'TEXT', 'PHONETIC', 'dm:en'],
    ['FT.CREATE', 'de', 'PREFIX', 1, 'de:', 'LANGUAGE', 'german', 'SCHEMA', 't', 'TEXT'],
    ['HSET', 'en:1', 't', 'John runs'],
    ['HSET', 'de:1', 't', 'Katzen'],
    ['FT.SEARCH', 'en', 'jon running', 'NOCONTENT'],
    ['FT.SEARCH', 'de', 'katze', 'NOCONTENT', 'LANGUAGE', 'german'],
  );
  expect(replies.slice(-2)).toEqual([
    [1, 'en:1'],
    [1, 'de:1'],
  ]);
});

test('the server describes itself', async () => {
  const [info, config, stats] = await repliesTo(['INFO', 'everything'], ['CONFIG', 'GET', '*'], ['MEMORY', 'STATS']);
  expect(info).toContain('os:Browser');
  expect(config).toContain('maxmemory');
  expect(`${info} ${stats}`).not.toMatch(/NaN|Infinity|undefined|\b(nan|inf)\b/);
});

test('a command that needs a file or a socket says so, and the server goes on', async () => {
  const [file, socket] = ['file', 'socket'].map((what) => expect.stringContaining(`This needs a ${what}`));
  const port = expect.stringContaining('port');
  const expected = [
    [['SET', 'k', 'v'], 'OK'],
    [['SAVE'], file],
    [['BGSAVE'], file],
    [['BGREWRITEAOF'], file],
    [['CONFIG', 'SET', 'appendonly', 'yes'], file],
    [['CONFIG', 'SET', 'save', '60 1'], file],
    [['REPLICAOF', '127.0.0.1', 22599], socket],
    [['MIGRATE', '127.0.0.1', 22599, 'k', 0, 100], socket],
    [['CONFIG', 'SET', 'port', 22599], port],
    [['RESPLICA', 'SPAWN'], port],
    [['INCR', 'n'], 1],
  ];
  expect(await repliesTo(...expected.map(([words]) => words))).toEqual(expected.map(([, reply]) => reply));
});

test('an option or a control that needs a file or a socket says so', async () => {
  const messages = await withServer(async (redis) => {
    const attempts = [
      () => resplica.startServer({ config: { appendonly: 'yes' } }),
      () => resplica.startServer({ config: { save: '60 1' } }),
      () => redis.load('dump.rdb'),
      () => resplica.startServer({ config: { port: 22599 } }),
      () => resplica.startServer({ config: { replicaof: '127.0.0.1 22599' } }),
      () => resplica.startServer({ emulate: 'upstash' }),
      () => redis.goOffline(),
      async () => redis.url,
      () => resplica.startServer({ thread: true }),
    ];
    return Promise.all(attempts.map((attempt) => attempt().then(String, (error) => error.message)));
  });
  const parts = [...Array(3).fill('needs a file'), ...Array(5).fill('needs a socket'), "no option 'thread'"];
  expect(messages).toEqual(parts.map((part) => expect.stringContaining(part)));
});

test('the module keeps the notice of each package in it', async () => {
  const [notices] = (await buildBrowserModule()).split('*/');
  for (const name of ['resplica', 'buffer', 'ieee754', '@noble/hashes', 'denque', 'sorted-btree', 'snowball-stemmers'])
    expect(notices).toMatch(new RegExp(`^${name} \\d.*\\n\\n\\S`, 'm'));
});
