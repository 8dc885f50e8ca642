// Takes data of every type to and from real servers, as RDB files, DUMP payloads and AOF folders.
//
//     npx tsx test/reference/crossings.ts <redis-server 8.8> [<other server>...] [--samples <folder of RDB files>]
import { copyFileSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startServer } from '../../src/index.ts';
import { commonData, contentsOf, fieldDeadlineData, fill, LIBRARY, streamAdditions } from '../support/datasets.ts';
import { RawClient } from '../support/raw-client.ts';
import { startProcess } from '../support/redis-process.ts';

const LARGE = 6000;
const RESPLICA = 'resplica';
const { values, positionals } = parseArgs({ allowPositionals: true, options: { samples: { type: 'string' } } });
const [latest, ...others] = positionals;
const root = mkdtempSync(join(tmpdir(), 'resplica-'));
const folder = () => mkdtempSync(join(root, 'data-'));
const tally = { passed: 0, failed: 0 };

async function withServer(which, config, work) {
  const server = await (which === RESPLICA ? startServer({ config }) : startProcess(which, config));
  const client = await RawClient.connect(server.port);
  const ask = (...words) => {
    client.send(...words);
    return client.frame();
  };
  try {
    return await work({ port: server.port, ask });
  } finally {
    client.close();
    await server.close();
  }
}

/** `work` gives the contents before and after. */
async function check(title, work) {
  const [expected, actual] = await work().catch((error) => [{}, { error: error.message }]);
  const keys = [...new Set([...Object.keys(expected), ...Object.keys(actual)])];
  const differing = keys.filter((key) => expected[key] !== actual[key]);
  tally[differing.length > 0 ? 'failed' : 'passed']++;
  console.log(`${differing.length > 0 ? 'FAILED' : 'ok    '} ${title} (${keys.length} keys)`);
  for (const key of differing.slice(0, 5)) {
    const [before, after] = [expected[key] ?? '', actual[key] ?? ''];
    const from = Math.max(0, [...before].findIndex((character, i) => character !== after[i]) - 60);
    console.log(
      `  ${key}\n    expected ${before.slice(from, from + 300)}\n    actual   ${after.slice(from, from + 300)}`,
    );
  }
}

/** Fills one server, lets `finish` write its files, and starts the other on them. */
function throughFiles(title, from, to, data, config, options, finish) {
  return check(`${title}: ${from} to ${to}`, async () => {
    const dir = folder();
    const before = await withServer(from, { dir, ...config }, async (server) => {
      await fill(server, data);
      await finish(server);
      return contentsOf(server, options);
    });
    return [before, await withServer(to, { dir, ...config }, (server) => contentsOf(server, options))];
  });
}

async function inBackground(server, command) {
  await server.ask(command);
  while (/_(in_progress|scheduled):1/.test((await server.ask('INFO', 'persistence')).text)) await sleep(10);
}

function throughRdb(from, to, data, options) {
  return throughFiles('RDB', from, to, data, {}, options, (server) => inBackground(server, 'BGSAVE'));
}

/** A server takes no payload of a later version than its own, so the source decides whether this can work. */
function throughPayloads(from, to, data, options) {
  return check(`DUMP: ${from} to ${to}`, () =>
    withServer(from, {}, (source) =>
      withServer(to, {}, async (target) => {
        await fill(source, [...data, ['FLUSHDB']]);
        for (const { text: key } of (await source.ask('KEYS', '*')).items) {
          const deadline = Math.max(0, (await source.ask('PEXPIRETIME', key)).text);
          await fill(target, [['RESTORE', key, deadline, (await source.ask('DUMP', key)).text, 'ABSTTL']]);
        }
        await fill(target, [['FUNCTION', 'RESTORE', (await source.ask('FUNCTION', 'DUMP')).text]]);
        return [await contentsOf(source, options), await contentsOf(target, options)];
      }),
    ),
  );
}

async function throughLogs(from, to, data) {
  const options = { logged: true };
  await throughFiles('AOF', from, to, data, { appendonly: 'yes' }, options, () => undefined);
  for (const preamble of ['yes', 'no']) {
    const config = { appendonly: 'yes', 'aof-use-rdb-preamble': preamble, 'aof-timestamp-enabled': 'yes' };
    await throughFiles(`rewritten AOF, preamble ${preamble}`, from, to, data, config, options, async (server) => {
      await inBackground(server, 'BGREWRITEAOF');
      await fill(server, [['MULTI'], ['SPOP', 'set:large', 3], ['INCRBYFLOAT', 'float', 0.1], ['EXEC']]);
      await fill(server, [['EVAL', "redis.call('SETEX', 'a', 9999, 1) redis.call('LPOP', 'list:small')", 0]]);
      await fill(server, [['FUNCTION', 'LOAD', LIBRARY.replaceAll('hello', 'bye').replace('greetings', 'farewells')]]);
    });
  }
}

function loadSample(which, path) {
  const dir = folder();
  copyFileSync(path, join(dir, 'dump.rdb'));
  return withServer(which, { dir }, (server) => contentsOf(server, { encodings: true }));
}

const everything = [...fieldDeadlineData(LARGE), ...streamAdditions(), ...commonData(LARGE)];
for (const [from, to] of [
  [RESPLICA, latest],
  [latest, RESPLICA],
]) {
  await throughRdb(from, to, commonData(LARGE), {});
  await throughRdb(from, to, [...fieldDeadlineData(LARGE), ...commonData()], {});
  await throughRdb(from, to, everything, {});
  await throughPayloads(from, to, everything, {});
  await throughLogs(from, to, everything);
}
for (const other of others) {
  const hasFieldDeadlines = await withServer(
    other,
    {},
    async ({ ask }) => (await ask('HTTL', 'k', 'FIELDS', 1, 'f')).type !== '-',
  );
  const theirs = [...(hasFieldDeadlines ? fieldDeadlineData(LARGE) : []), ...commonData(LARGE)];
  for (const cross of [throughRdb, throughPayloads]) {
    await cross(RESPLICA, other, commonData(LARGE), { common: true });
    await cross(other, RESPLICA, theirs, { common: true });
  }
}
for (const name of values.samples ? readdirSync(values.samples, { recursive: true }).sort() : []) {
  const path = join(values.samples, name);
  if (name.endsWith('.rdb'))
    await check(name, async () => [await loadSample(latest, path), await loadSample(RESPLICA, path)]);
}
rmSync(root, { recursive: true });
console.log(`${tally.passed} passed, ${tally.failed} failed`);
process.exitCode = tally.failed > 0 ? 1 : 0;
