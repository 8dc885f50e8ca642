import { expect, test } from 'vitest';
import { throughCall } from '../../bench/drivers.ts';
import { Trial } from '../../bench/timing.ts';
import { loadWorkloads } from '../../bench/workload.ts';
import { startServer } from '../../src/index.ts';
import { caseFiles, commandsOf, linesWith, readCases } from '../conformance/cases.ts';
import { parseFrame, showCommand } from '../support/resp.ts';
import { useChromium } from './chromium.ts';
import { replay } from './exchange.ts';
import { useModulePage } from './pages.ts';

/** These have no conformance cases, so Node's replies to their benchmark workloads stand in. */
const MODULES = /bloom|json|search|time-series/;

const open = useModulePage(useChromium(), 'test/browser/in-page.ts');

/** Each list of commands gets a fresh server. JSON crosses into the page much faster than Playwright's own encoding. */
async function replayInPage(lists, options?) {
  const page = await open();
  const replies = await page.evaluate(async (json) => {
    const { lists, options } = JSON.parse(json);
    const replies = [];
    for (const commands of lists) replies.push(await resplica.replay(resplica.startServer, commands, options));
    return JSON.stringify(replies);
  }, JSON.stringify({ lists, options }));
  return JSON.parse(replies);
}

test.each(caseFiles())('the conformance cases of %s get the replies of Redis', async (name) => {
  const cases = readCases(name);
  const replies = await replayInPage(cases.map(commandsOf));
  for (const [i, each] of cases.entries()) {
    const frames = replies[i].map((reply) => parseFrame(reply));
    expect.soft(linesWith(each, frames), each.title).toEqual(each.lines);
  }
});

/** What the small workloads send, in byte strings, and then a digest of the data that each leaves. */
async function commandsSentBy(workloads) {
  await using server = await startServer();
  const driver = throughCall(server);
  const sent = [];
  const send = (commands) => {
    const bytesOf = (word) => Buffer.from(typeof word === 'number' ? String(word) : word).toString('latin1');
    sent.push(...commands.filter(([name]) => name !== 'INFO').map((words) => words.map(bytesOf)));
    return driver.send(commands);
  };
  for (const workload of workloads.filter(({ size }) => size === 'small')) {
    await Trial.run({ ...driver, send }, workload, (trial) => trial.tryOnce());
    sent.push(['DEBUG', 'DIGEST']);
  }
  return sent;
}

const modules = (await loadWorkloads()).filter(({ family }) => MODULES.test(family));

test.each(modules)('each command of $family answers as it does in Node', async ({ workloads }) => {
  const options = { seed: 1, now: Date.UTC(2030, 0, 1), config: { 'enable-debug-command': 'yes' } };
  const commands = await commandsSentBy(workloads);
  const [inBrowser] = await replayInPage([commands], options);
  const inNode = await replay(startServer, commands, options);
  const differences = commands.flatMap((words, i) =>
    inBrowser[i] === inNode[i] ? [] : [{ command: showCommand(words), inBrowser: inBrowser[i], inNode: inNode[i] }],
  );
  expect(commands.length).toBeGreaterThan(workloads.length);
  expect(differences.slice(0, 5)).toEqual([]);
});
