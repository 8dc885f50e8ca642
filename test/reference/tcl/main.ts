// Of the tests in a Tcl suite that Redis passes, how many does resplica? See ../README.md.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { copySuite } from './checkout.ts';
import { PORTS_PER_UNIT, runUnit, suite } from './unit.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    results: { type: 'string' },
    units: { type: 'string' },
    again: { type: 'string' },
    port: { type: 'string', default: '7200' },
  },
});
if (positionals.length !== 2 || values.results === undefined) {
  console.error(
    'Usage: npx tsx test/reference/tcl/main.ts <checkout> <redis-server> --results dir [--units a,b] [--again failed|all] [--port n]',
  );
  process.exit(2);
}

/** Units that run side by side. They spend most of their time waiting. */
const LANES = 2;

const [checkout, redisServer] = positionals.map((path) => resolve(path));
const port = Number(values.port);
/** Valkey's tests count on its defaults, which differ from Redis's in this. */
const flags = existsSync(join(checkout, 'valkey.conf'))
  ? ['eviction', 'expire', 'server-del', 'user-del', 'user-flush'].flatMap((name) => [`--lazyfree-lazy-${name}`, 'yes'])
  : [];
const SERVERS = {
  redis: [redisServer, ...flags],
  resplica: [process.execPath, fileURLToPath(new URL('../../../dist/cli.cjs', import.meta.url)), ...flags],
};
const copy = mkdtempSync(join(tmpdir(), 'resplica-tcl-'));
process.on('exit', () => rmSync(copy, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
copySuite(checkout, copy, dirname(redisServer), port + 2);
mkdirSync(values.results, { recursive: true });

/** What an earlier run left, unless it is `stale`. */
async function outcome(unit, server, lane, { stale, skipped } = {}) {
  const file = join(values.results, `${unit.replaceAll('/', '-')}.${server}`);
  const kept = existsSync(`${file}.json`) && JSON.parse(readFileSync(`${file}.json`, 'utf8'));
  if (kept && !stale?.(kept)) return kept;
  const { output, ...result } = await runUnit(copy, unit, SERVERS[server], port + lane * PORTS_PER_UNIT, skipped);
  writeFileSync(`${file}.log`, output, 'latin1');
  writeFileSync(`${file}.json`, JSON.stringify(result));
  return result;
}

/** A name can occur more than once in a unit, and then must pass as often. */
function missing(target, passed) {
  const left = [...passed];
  return target.filter((name) => !left.includes(name) || !left.splice(left.indexOf(name), 1));
}

async function judge(unit, lane) {
  const { passed: target, hung } = await outcome(unit, 'redis', lane);
  if (target.length === 0) return;
  const stale = ({ passed }) =>
    values.again === 'all' || (values.again === 'failed' && missing(target, passed).length > 0);
  const { passed, failed } = await outcome(unit, 'resplica', lane, { stale, skipped: hung });
  const missed = missing(target, passed);
  console.log(`${unit}: ${target.length - missed.length} of ${target.length}`);
  for (const name of missed) console.log(`  ${failed.includes(name) ? 'failed' : 'not reached'}: ${name}`);
  total += target.length;
  misses += missed.length;
}

let [total, misses] = [0, 0];
const units = values.units?.split(',') ?? (await suite(copy, '--list-tests')).output.trim().split('\n');
await Promise.all(
  Array.from({ length: LANES }, async (_, lane) => {
    while (units.length > 0) await judge(units.shift(), lane);
  }),
);
const share = (100 * (total - misses)) / total;
console.log(`resplica passes ${total - misses} of the ${total} tests that Redis passes (${share.toFixed(2)}%)`);
process.exitCode = share >= 99 ? 0 : 1;
