import { once } from 'node:events';
import { expect, it } from 'vitest';
import { HOLDINGS, hold } from '../support/holdings.ts';
import { useProgram } from '../support/program.ts';
import { encodeRequest } from '../support/resp.ts';
import { rawClient } from '../support/server.ts';

const HEAP_FULL = /^-OOM command not allowed when the JavaScript heap is nearly full/;
const BATCH = 1000;
const STREAMS = HOLDINGS.streams;

const run = useProgram('test/support/small-heap-host.ts');

/** Two servers in one process, with a heap of 64 MB of which their host keeps some. */
async function smallHeap(hostMegabytes = 24) {
  const { child } = run([hostMegabytes], undefined, null, ['--max-old-space-size=64']);
  const [line] = await once(child.stdout, 'data');
  return line.match(/\d+/g).map((port) => ({ port: Number(port) }));
}

/** Gives the number of items sent before a reply like `refusal` came. */
async function fillUp(client, holding, refusal = HEAP_FULL) {
  for (let from = 0; ; from += BATCH) {
    if ((await hold(client, holding, from, from + BATCH)).some((reply) => refusal.test(reply))) return from;
  }
}

const names = (count) => Array.from({ length: count }, (_, i) => `name:${i}`);

it.each(['hash tables', 'Bloom filters', 'watches', 'channels', 'queued commands', 'scripts', 'users'])(
  'refuses more %s before the heap runs out, and goes on serving',
  async (name) => {
    const [server] = await smallHeap();
    expect(await fillUp(await rawClient(server), HOLDINGS[name])).toBeGreaterThan(0);
    const other = await rawClient(server);
    expect(await other.call('SET', 'k', 'v')).toMatch(HEAP_FULL);
    expect(await other.call('EXISTS', 'k')).toBe(':0\r\n');
  },
);

it('invalidates a key at once when there is no room to track it', async () => {
  const [server] = await smallHeap();
  expect(await fillUp(await rawClient(server), HOLDINGS['tracked keys'], /invalidate/)).toBeGreaterThan(0);
});

it('shares the heap between servers, and takes writes again as soon as data is deleted', async () => {
  const [first, second] = await Promise.all((await smallHeap()).map(rawClient));
  const count = await fillUp(first, STREAMS);
  expect(await second.call('SET', 'k', 'v')).toBe('+OK\r\n');
  expect(await fillUp(second, STREAMS)).toBeLessThan(count / 2);
  await second.call('FLUSHALL');
  for (const line of ['MULTI', 'FLUSHALL']) await first.call(line);
  expect(await first.call('EXEC')).toBe('*1\r\n+OK\r\n');
  expect(await fillUp(first, STREAMS)).toBeGreaterThan(count / 2);
});

it('refuses the writes of scripts, and reads that leave entries pending', async () => {
  const client = await rawClient((await smallHeap())[0]);
  await client.call('XGROUP', 'CREATE', 's', 'g', '$', 'MKSTREAM');
  await fillUp(client, STREAMS);
  expect(await client.call('EVAL', "redis.call('SADD', 'k', 1)", 0)).toMatch(HEAP_FULL);
  expect(await client.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 's', '>')).toMatch(HEAP_FULL);
});

it.each([
  ['WATCH', ...names(80_000)],
  ['SUBSCRIBE', ...names(80_000)],
  ['BLPOP', ...names(80_000), 0],
  ['SCRIPT', 'LOAD', 'x = 1 '.repeat(200_000)],
])('refuses one %s that would fill the heap by itself', async (...words) => {
  const client = await rawClient((await smallHeap())[0]);
  client.write(encodeRequest(words));
  expect(await client.read()).toMatch(HEAP_FULL);
  expect(await client.call('SET', 'k', 'v')).toBe('+OK\r\n');
});

it('refuses to copy a stream whose consumers would not fit twice', async () => {
  const client = await rawClient((await smallHeap(0))[0]);
  await hold(client, HOLDINGS.consumers, 0, 30_000);
  expect(await client.call('COPY', 's', 'twin')).toMatch(HEAP_FULL);
});

it('refuses the rest of a transaction that fills the heap', async () => {
  const client = await rawClient((await smallHeap(0))[0]);
  await hold(client, { first: [...HOLDINGS.skiplists.first, 'MULTI'], each: HOLDINGS.skiplists.each }, 0, 32_000);
  expect(await client.call('EXEC')).toMatch(/^\*32000\r\n:1\r\n.*-OOM/s);
});
