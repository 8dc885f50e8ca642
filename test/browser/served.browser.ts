// The page that a server serves, in Chromium.
import { beforeAll, describe, expect, it } from 'vitest';
import { bundlePage } from '../../.tools/page.mjs';
import { spread, stock } from '../inspector/shop.ts';
import { rawClient, testServer } from '../support/server.ts';
import { useChromium } from './chromium.ts';
import { useStaticHost } from './pages.ts';

const chromium = useChromium();
const elsewhere = useStaticHost(() => ({ 'index.html': '<title>Another site</title>' }));

beforeAll(async () => {
  globalThis.RESPLICA_PAGE = await bundlePage();
});

async function open(place = {}, options = {}) {
  const server = await testServer({ ui: true, ...options });
  const page = await chromium.open(`${server.uiUrl}#${new URLSearchParams(place)}`);
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const shows = (selector, text) =>
    expect.poll(() => page.locator(selector).allTextContents().then(String)).toContain(text);
  const enter = async (label, text) => {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press('Enter');
  };
  const holds = (words, reply) => expect.poll(() => server.call(...words)).toEqual(reply);
  return { server, page, button, shows, enter, holds };
}

describe('Keys', () => {
  it('shows keys as they are stored, each in the form of its type', async () => {
    const { server, page, shows } = await open();
    await shows('.sidebar', 'db0 is empty');
    await stock(server);
    for (const folder of ['cache:', 'product:', 'queue:', 'sketch:', 'user:'])
      await page.getByRole('treeitem', { name: folder }).click();
    const views = {
      home: '"discount": 0.15',
      thumbnail: '\\x89PNG',
      101: '"kitchen"',
      emails: 'welcome:99',
      stock: 'sku:',
      tags: 'eco',
      leaderboard: 'player:0',
      orders: 'worker-1',
      visitors: 'Distinct elements',
      temperature: '2030-01-31 12:00',
      embeddings: '{"price":24.5}',
      seats: '1001held',
      bloom: 'Capacity',
      cuckoo: 'Bucket size',
      counts: 'Depth',
      top: 'toaster 41',
      latency: 'Percentile by value',
      suggestions: 'kettle2',
    };
    for (const [name, text] of Object.entries(views)) {
      await page.locator('.tree .label').getByText(name, { exact: true }).click();
      await shows('.sections', text);
    }
  });

  it('is worked by keyboard, filters, and counts a lifetime down', async () => {
    const data = { 'a:1': 'first', 'a:2': { $value: 'second', $ttl: 600 }, b: 'third' };
    const { server, page, shows } = await open({}, { data });
    server.clock.freeze();
    await page.getByRole('tree').press('ArrowRight');
    await shows('.tree', 'string2');
    for (const key of ['ArrowDown', 'ArrowDown']) await page.getByRole('tree').press(key);
    await shows('.sections', 'second');
    server.clock.advance((await server.call('PTTL', 'a:2')) - 5000);
    await shows('.tree .ttl', '5s');
    await page.keyboard.press('/');
    await page.keyboard.type('b');
    await shows('.sidebar footer', '1 key found');
    server.clock.advance(5000);
    await shows('.detail', 'There is no such key');
  });

  it('makes, edits, renames, expires and deletes a key', async () => {
    const { page, button, shows, enter, holds } = await open();
    await button('New key').click();
    const form = page.getByRole('form', { name: 'New key' });
    await form.getByRole('combobox').selectOption('list');
    await form.getByLabel('Name').fill('todo');
    await form.getByLabel('Element').fill('milk');
    await button('Create').click();
    await shows('.sections', 'milk');
    await enter('Element', 'crème');
    await shows('.sections', 'crème');
    await button('Remove').first().click();
    await button('Really remove?').click();
    await shows('.summary', '1 element');
    await button('Edit').click();
    await page.locator('textarea').fill('thé');
    await button('Save').click();
    await holds(['LRANGE', 'todo', 0, -1], ['thé']);
    await button('Rename').click();
    await enter('New name', 'done');
    await shows('.title', 'done');
    await button('Set expiry').click();
    await enter('Seconds to live, or nothing for ever', '90000');
    await shows('.summary', 'expires in 1d');
    await button('Delete').click();
    await button('Really delete?').click();
    await holds(['DBSIZE'], 0);
  });

  it('shows hostile names and values as text in every view, and edits the right bytes', async () => {
    const markup = '<img src=x onerror=alert(1)></script><script>alert(2)</script>';
    const key = Buffer.concat([Buffer.from(`${markup}\u202e`), Buffer.from([0, 0xff])]);
    const { server, page, button, shows } = await open();
    await shows('.sidebar', 'db0 is empty');
    await server.call('HSET', key, markup, Buffer.from([0x5c, 0xfe]));
    await server.call('MSET', '__proto__', 1, '', 2, '::', 3);
    await shows('.tree', '__proto__');
    await page.getByRole('treeitem', { name: 'img' }).click();
    await shows('.title', `${markup}\\xe2\\x80\\xae\\x00\\xff`);
    await button('Edit').click();
    await page.locator('textarea').press('End');
    await page.keyboard.type('\\x00\n');
    await expect.poll(() => server.callBuffer('HGET', key, markup)).toEqual(Buffer.from([0x5c, 0xfe, 0]));
    for (const view of ['Inside', 'Traffic']) {
      await button(view).click();
      await shows(view === 'Inside' ? '.runs' : '.log', '<img src=x onerror');
      expect(await page.locator('img, main script').count()).toBe(0);
    }
  });
});

it('draws the conversion that one more HSET brings, and each other structure', async () => {
  const { server, page, shows, enter } = await open({ view: 'inside', key: 'h' });
  await server.call('HSET', 'h', ...spread(512, (i) => [`f${i}`, i]));
  await shows('figure', 'listpack-format.ts');
  await enter('Command', 'HSET h one more');
  await shows('figure', 'Table: 1,024 slots');
  await stock(server);
  const pictures = { online: 'Intset', leaderboard: 'level 0', visitors: 'in use', orders: 'Stream blocks' };
  for (const [name, text] of Object.entries(pictures)) {
    await page.getByRole('treeitem', { name }).click();
    await shows('figure', text);
  }
});

it('lists, filters and pauses the traffic, under its charts', async () => {
  const { server, page, button, shows } = await open({ view: 'traffic' }, { data: { k: 'hello' } });
  await shows('.traffic', 'Waiting for commands');
  const client = await rawClient(server);
  await client.call('CLIENT', 'SETNAME', 'shop');
  await client.call('GET', 'k');
  await shows('.log', 'shopGET k "hello"');
  await shows('.gauges', 'Hit rate100%');
  await page.getByLabel('Filter commands').fill('get');
  await button('Pause').click();
  await client.call('GET', 'later');
  await shows('.gauges', 'Hit rate0%');
  expect(await page.locator('.log tbody tr').count()).toBe(1);
  await button('Resume').click();
  await shows('.log', 'GET later (nil)');
});

it('completes a command, shows its syntax, runs it and recalls it', async () => {
  const { page, shows, enter } = await open({ view: 'console' });
  const prompt = page.getByLabel('Command', { exact: true });
  await prompt.fill('incrb');
  await shows('.completions', 'INCRBYFLOAT');
  await prompt.press('Tab');
  await shows('.syntax', 'INCRBY key increment');
  await page.keyboard.type('n 5\n');
  await shows('.reply', '(integer) 5');
  await prompt.press('ArrowUp');
  await prompt.press('Enter');
  await shows('.reply', '(integer) 10');
  await enter('Command', 'SELECT 3');
  await shows('.prompt', 'db3');
});

it('moves the clock, injects a fault, and restores a snapshot', async () => {
  const { server, button, shows, enter, holds } = await open(
    { view: 'controls' },
    { data: { k: { $value: 'v', $ttl: 600 } } },
  );
  await enter('Name', 'before');
  await shows('.controls li', 'before');
  await button('+ 1 hour').click();
  await holds(['GET', 'k'], null);
  await button('Restore').click();
  await button('Really restore?').click();
  await holds(['GET', 'k'], 'v');
  await enter('Command', 'GET');
  await shows('.controls li', '0 hits');
  await (await rawClient(server)).call('GET', 'k');
  await shows('.controls li', '1 hit');
});

it('asks for the password, has no controls where they are off, and says when the server has gone', async () => {
  const config = { requirepass: 'secret', 'enable-test-controls': 'no' };
  const { server, shows, enter, page } = await open({}, { config, data: { hidden: '1' } });
  await enter('Password', 'guess');
  await shows('.failure', 'WRONGPASS');
  await enter('Password', 'secret');
  await shows('.tree', 'hidden');
  expect(await page.locator('nav button').allTextContents()).toEqual(['Keys', 'Inside', 'Traffic', 'Console']);
  await server.close();
  await shows('.banner', 'Disconnected');
});

it('cannot be read, driven or framed by another origin, even one that knows the URL', async () => {
  const server = await testServer({ ui: true });
  const page = await chromium.open(`${elsewhere.url}/index.html`);
  const outcomes = await page.evaluate(async (url) => {
    const body = JSON.stringify({ page: 'p', method: 'run', params: { db: 0, line: 'SET k v' } });
    const frame = Object.assign(document.createElement('iframe'), { src: url });
    await new Promise((resolve) => document.body.appendChild(frame).addEventListener('load', resolve));
    const tries = [
      fetch(url),
      ...['cors', 'no-cors'].map((mode) => fetch(`${url}api`, { method: 'POST', mode, body })),
    ];
    return (await Promise.allSettled(tries)).map(({ status }) => status);
  }, server.uiUrl);
  expect(outcomes).toEqual(['rejected', 'rejected', 'rejected']);
  expect(page.frames().map((frame) => frame.url())).not.toContain(server.uiUrl);
  expect(await server.call('DBSIZE')).toBe(0);
});
