// What an open inspector costs the ten commands, and how soon it shows a million keys. It needs Chromium.
import { launchChromium } from '../test/browser/launch.ts';
import { inTurns, withServer } from './contenders.ts';
import { fill, stringKey } from './fill.ts';
import { median, ratios, spread, table } from './report.ts';
import { MIX, measure } from './throughput.ts';

const FREE_PORT = { ui: 0 };
const KEYS = 1_000_000;

const urlOf = (server) => /Inspector: (\S+)/.exec(server.output())[1];

export async function inspector(bench) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    if (bench.match !== 'tree') await slowdown(bench, page);
    if ('tree'.includes(bench.match)) await tree(bench, page);
  } finally {
    await browser.close();
  }
}

async function slowdown(bench, page) {
  const row = table('workload', 'no page, requests/s', 'on Keys', 'on Traffic', 'CPU µs: no page, Keys, Traffic');
  for (const workload of MIX.filter(({ name }) => name.includes(bench.match))) {
    const results = await inTurns([undefined, 'keys', 'traffic'], bench.rounds, async (view) => {
      const before = view && ((server) => page.goto(`${urlOf(server)}#view=${view}`));
      const result = await measure(bench, bench.pair[1], { ...workload, directives: FREE_PORT, before });
      await page.goto('about:blank');
      return result;
    });
    const [closed, ...open] = results.map((runs) => runs.map(({ rate }) => rate));
    const shares = open.map((rates) => spread(ratios(rates, closed)));
    const costs = results.map((runs) => median(runs.map(({ cpu }) => cpu)).toFixed(2));
    row(workload.name, Math.round(median(closed)).toLocaleString('en'), ...shares, costs.join(', '));
  }
}

function tree({ pair: [, resplica], rounds }, page) {
  return withServer(resplica, FREE_PORT, async (server) => {
    await fill(server, KEYS, stringKey);
    const [first, whole] = [[], []];
    for (let round = 0; round < rounds; round++) {
      await page.goto('about:blank');
      const startedAt = performance.now();
      await page.goto(urlOf(server));
      await page.waitForFunction(() => document.querySelector('[role=treeitem]'));
      first.push(performance.now() - startedAt);
      await page.waitForFunction(() => !document.querySelector('progress'));
      whole.push(performance.now() - startedAt);
    }
    console.log();
    table('keys', 'first rows, ms', 'final counts, ms')(KEYS.toLocaleString('en'), spread(first, 0), spread(whole, 0));
  });
}
