import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { buildPlayground } from '../../.tools/browser.mjs';
import { LESSONS } from '../../src/inspector/playground/lessons.ts';
import { useChromium } from './chromium.ts';
import { useStaticHost } from './pages.ts';

const NIL = '(nil)';
const integer = (number) => `(integer) ${number}`;

/** For each lesson, the replies that its words promise, and what its view shows at the end. */
const OUTCOMES = {
  'A leaderboard': {
    replies: [integer(3), '"130"', '1) "linus"\n2) "130"\n3) "ada"\n4) "120"', integer(2)],
    shows: 'linus',
  },
  'Keys that expire': { replies: ['OK', 'OK', '"ada"', 'OK', NIL] },
  'A lock': { replies: ['OK', NIL, 'OK', 'OK', integer(0), integer(1)] },
  'How a small hash becomes a table': {
    replies: [integer(2), integer(1), NIL, '"listpack"', integer(1), '"hashtable"'],
    shows: 'dict.ts',
  },
  'Inside a skiplist': { replies: [integer(2), NIL, integer(701)], shows: 'skiplist.ts' },
  'Counting visitors in 12 KB': {
    replies: [integer(1), integer(0), NIL, /^\(integer\) (19[6-9]|20[0-3])\d\d$/, integer(12304)],
    shows: 'hyperloglog.ts',
  },
  'An event log': {
    replies: ['OK', '"1-0"', /"order"/, 'OK', /"order"/, integer(1)],
    shows: 'billing',
  },
};

const html = await buildPlayground();
const chromium = useChromium();
const host = useStaticHost(() => ({ 'playground.html': html }));
let onDisk = '';

beforeAll(() => {
  const folder = mkdtempSync(join(tmpdir(), 'resplica-'));
  writeFileSync(join(folder, 'playground.html'), html);
  onDisk = pathToFileURL(join(folder, 'playground.html')).href;
  return () => rmSync(folder, { recursive: true });
});

const lessonsOf = (page) => page.getByRole('region', { name: 'Lessons' });
const goTo = (page, view) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('button', { name: view }).click();
const expectShown = (page, text) => expect.poll(() => page.getByRole('main').innerText()).toContain(text);

/** Types a line into the console, and gives the reply. */
async function run(page, line) {
  await goTo(page, 'Console');
  await page.getByRole('combobox', { name: 'Command' }).fill(line);
  await page.keyboard.press('Enter');
  return page.locator('.exchange', { hasText: line }).last().locator('.reply').innerText();
}

/** By the keyboard alone. Gives the replies. */
async function takeLesson(page, { title, steps }) {
  const lessons = lessonsOf(page);
  await lessons.getByRole('button', { name: title }).press('Enter');
  for (let i = 0; i < steps.length; i++) {
    await lessons.getByText(`Step ${i + 1} of`).waitFor();
    await lessons.locator('button.primary:focus').waitFor();
    await page.keyboard.press('Enter');
    await lessons.locator('samp').nth(i).waitFor();
  }
  return lessons.locator('samp').allTextContents();
}

test('the playground is at most 600 KB gzipped', () => {
  expect(gzipSync(html).length).toBeLessThanOrEqual(600_000);
});

test('it keeps the notices of the packages in the page and in the worker', () => {
  for (const name of ['resplica', 'preact', 'buffer', 'snowball-stemmers'])
    expect(html).toMatch(new RegExp(`^${name} \\d.*\\n\\n\\S`, 'm'));
});

test.each(LESSONS)('opened from disk, $title does what it says', async (lesson) => {
  const { replies, shows } = OUTCOMES[lesson.title];
  const page = await chromium.open(onDisk, { offline: true });
  const expected = replies.map((reply) => (reply instanceof RegExp ? expect.stringMatching(reply) : reply));
  expect(await takeLesson(page, lesson)).toEqual(expected);
  await lessonsOf(page).getByText(lesson.conclusion).waitFor();
  if (shows !== undefined) await expectShown(page, shows);
});

test('on a static host it asks for nothing more, and a lesson can be taken twice', async () => {
  const page = await chromium.open('about:blank');
  const asked = [];
  page.context().on('request', (request) => request.url().startsWith('blob:') || asked.push(request.url()));
  await page.goto(`${host.url}/playground.html`);
  await expectShown(page, 'Hello!');
  const first = await takeLesson(page, LESSONS[0]);
  await lessonsOf(page).getByRole('button', { name: 'All lessons' }).click();
  expect(await lessonsOf(page).getByRole('img', { name: 'Finished' }).count()).toBe(1);
  expect(await takeLesson(page, LESSONS[0])).toEqual(first);
  expect(asked).toEqual([`${host.url}/playground.html`]);
});

test('markup in a key or a value stays text in every view', async () => {
  const markup = '<img src=x onerror=alert(1)></script>';
  const page = await chromium.open(onDisk);
  expect(await run(page, `HSET "${markup}" "<b>\\xff" "${markup}"`)).toBe(integer(1));
  await goTo(page, 'Keys');
  await page.getByRole('main').getByText(markup).first().click();
  await expectShown(page, '<b>\\xff');
  for (const view of ['Keys', 'Inside', 'Traffic', 'Console']) {
    await goTo(page, view);
    await expectShown(page, '<img src=x');
    expect(await page.locator('img').count()).toBe(0);
  }
});

test('the controls move the clock and stop a lesson, which goes on once the fault is cleared', async () => {
  const page = await chromium.open(onDisk);
  await run(page, 'SET brief 1 EX 600');
  await run(page, 'RESPLICA FAULT FAIL COMMAND ZADD ERROR "ERR injected"');
  await goTo(page, 'Controls');
  await page.getByRole('button', { name: '+ 1 hour' }).click();
  const lessons = lessonsOf(page);
  await lessons.getByRole('button', { name: 'A leaderboard' }).click();
  await lessons.getByRole('button', { name: 'Run' }).click();
  expect(await lessons.getByRole('alert').innerText()).toContain('ERR injected');
  await page.getByRole('button', { name: 'Clear all' }).click();
  await lessons.getByRole('button', { name: 'Run' }).click();
  await lessons.getByText('Step 2 of').waitFor();
  expect(await run(page, 'GET brief')).toBe(NIL);
});

test('after SHUTDOWN the page says to reload, and a reload brings the samples back', async () => {
  const page = await chromium.open(onDisk);
  await run(page, 'FLUSHALL');
  await page.getByRole('combobox', { name: 'Command' }).fill('SHUTDOWN');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('Reload the page').waitFor();
  await page.reload();
  await expectShown(page, 'Hello!');
});
