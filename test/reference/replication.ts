// Replicates to and from real servers, and lets real Sentinel fail resplica over.
//
//     npx tsx test/reference/replication.ts <redis-server 8.8> [<other server>...]
//         [--runs n] [--seed n] [--only <part of a title>] [--first-port n]
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { startServer } from '../../src/index.ts';
import { commonData, contentsOf, fieldDeadlineData, fill, streamAdditions } from '../support/datasets.ts';
import { RawClient } from '../support/raw-client.ts';
import { freePort, launch, startProcess } from '../support/redis-process.ts';
import { showCommand } from '../support/resp.ts';
import { Draw } from './draw.ts';
import { drawCommand, loadFamilies } from './sequences.ts';
import { Subject } from './subject.ts';

const RESPLICA = 'resplica';
const CLI = [process.execPath, '--import', 'tsx', fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url))];
const FAMILIES =
  'bitmaps geo hashes hyperloglog keys lists scripting sets sort sorted-sets streams strings transactions';
/** Field deadlines, and the commands and options that only Redis 8 has. */
const NOT_COMMON =
  /^(FIELDS|XDELEX|XACKDEL|XNACK|XCFGSET|XIDMPRECORD|IDMP|IDMPAUTO|KEEPREF|DELREF|ACKED|ENTRIESREAD|DIFF|DIFF1|ANDOR|ONE|DELEX|IFD?(EQ|NE)|AGGREGATE)$/i;
/** Servers disagree on whether these are numbers. */
const ODD_NUMBER = /^[([]?( .*|0x.*|.*e-?[34]\d\d|.*\0.*|)$/s;
/** Valkey can stall on a long pipeline behind a command that blocked. */
const BLOCKING = /^(BLOCK|B[LRZ]M?POP.*|BLMOVE)$/i;
const SEQUENCE_LENGTH = 60;
const LARGE = 6000;
const PATIENCE_MS = 60_000;
/** The low limit on a string's length keeps a damaged offset from costing half a gigabyte. */
const DEFAULTS = { 'repl-diskless-sync-delay': 0, 'repl-backlog-size': '16mb', 'proto-max-bulk-len': '1mb' };
/** Writes whose effect hangs on chance or time, which the families leave out or hold down. */
const UNREPEATABLE = [
  ['SADD', 'chance', ...'abcdefghij'],
  ['SPOP', 'chance', 3],
  ['INCRBYFLOAT', 'float', 0.1],
  ['HINCRBYFLOAT', 'floats', 'f', 0.1],
  ['XADD', 'timed', 'MAXLEN', '~', 5, '*', 'f', 'v'],
  ['SET', 'lease', 'v', 'EX', 9999],
  ['EVAL', "redis.call('RPUSH', 'drawn', redis.call('SPOP', 'chance'), redis.call('TIME')[2])", 0],
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '300' },
    seed: { type: 'string', default: '1' },
    'first-port': { type: 'string' },
    only: { type: 'string', default: '' },
  },
});
const [latest, ...others] = positionals;
const families = await loadFamilies(FAMILIES.split(' '));
const tally = { passed: 0, failed: 0 };
/** What the running check has to undo, and how many ports it has taken. */
let closers = [];
let portsTaken = 0;

const nextPort = () => (values['first-port'] ? Number(values['first-port']) + portsTaken++ : freePort());

async function check(title, work) {
  if (!title.includes(values.only)) return;
  const outcome = await work().then(
    () => undefined,
    (error) => error,
  );
  tally[outcome ? 'failed' : 'passed']++;
  console.log(outcome ? `FAILED ${title}\n  ${outcome.message}` : `ok     ${title}`);
  for (const close of closers.reverse()) await close();
  [closers, portsTaken] = [[], 0];
}

function demand(what, actual, expected) {
  if (String(actual) !== String(expected)) throw new Error(`${what}: ${actual}, and not ${expected}`);
}

async function until(what, condition) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await condition()); await sleep(2)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}

/** Adds a connection to a server that is running. It is made anew when Sentinel has dropped it. */
function reach(server, name) {
  let client;
  const ask = async (...words) => {
    if (client?.isClosed !== false) client = await RawClient.connect(server.port);
    client.send(...words);
    return client.frame();
  };
  const info = async (field) => new RegExp(`^${field}:(.*)\r$`, 'm').exec((await ask('INFO')).text)?.[1];
  closers.push(
    () => server.close(),
    () => client?.close(),
  );
  return { name, port: server.port, kill: () => server.close(), ask, info };
}

async function start(which, directives = {}) {
  const config = { ...DEFAULTS, ...directives, port: await nextPort() };
  return reach(await (which === RESPLICA ? startServer({ config }) : startProcess(which, config)), which);
}

/** A process with a configuration file of its own, which it may rewrite. */
async function startFromFile(command, lines, ...flags) {
  const [port, dir] = [await nextPort(), mkdtempSync(join(tmpdir(), 'resplica-'))];
  const file = join(dir, 'redis.conf');
  closers.push(() => rmSync(dir, { recursive: true }));
  writeFileSync(file, ['bind 127.0.0.1', `port ${port}`, `dir ${JSON.stringify(dir)}`, ...lines, ''].join('\n'));
  return { ...reach(await launch([command, file, ...flags].flat(), port), file), file };
}

async function inSync(primary, ...replicas) {
  const [id, offset] = [await primary.info('master_replid'), Number(await primary.info('master_repl_offset'))];
  for (const { name, info } of replicas) {
    await until(`${name} to catch up`, async () => {
      const isUp = (await info('master_link_status')) === 'up';
      return isUp && (await info('master_replid')) === id && Number(await info('slave_repl_offset')) >= offset;
    });
  }
}

async function follow(primary, replica) {
  await replica.ask('REPLICAOF', '127.0.0.1', primary.port);
  await until('the link', async () => (await replica.info('master_link_status')) === 'up');
}

/** The first difference between the contents of the two, if there is one. */
async function differenceOf(a, b, options) {
  const [ours, theirs] = await Promise.all([a, b].map((each) => contentsOf(each, { logged: true, ...options })));
  const key = Object.keys({ ...ours, ...theirs }).find((each) => ours[each] !== theirs[each]);
  if (key === undefined) return undefined;
  const [first, second] = [ours[key] ?? '', theirs[key] ?? ''];
  const from = Math.max(0, [...first].findIndex((character, i) => character !== second[i]) - 100);
  const [shown, other] = [first, second].map((text) => text.slice(from, from + 300));
  return `'${key}' differs\n    ${a.name}: ${shown}\n    ${b.name}: ${other}`;
}

async function demandEqual([primary, ...replicas], options) {
  await inSync(primary, ...replicas);
  for (const replica of replicas) {
    const difference = await differenceOf(primary, replica, options);
    if (difference !== undefined) throw new Error(difference);
  }
}

/** Each server follows the one before it. The first is written to all along, so that snapshots meet a stream. */
async function startChain(kinds, directives, data) {
  const chain = [];
  for (const which of kinds) chain.push(await start(which, directives));
  await fill(chain[0], data);
  for (let i = 1; i < chain.length; i++) {
    let isLinked = false;
    const linking = follow(chain[i - 1], chain[i]).finally(() => {
      isLinked = true;
    });
    while (!isLinked) await fill(chain[0], UNREPEATABLE);
    await linking;
  }
  return chain;
}

/** Cuts each link in turn, from either end, with writes in the gap. No server may need a second snapshot. */
async function cutLinks(chain, options) {
  for (const [i, upstream] of chain.slice(0, -1).entries()) {
    await upstream.ask('CLIENT', 'KILL', 'TYPE', 'replica');
    await fill(chain[0], UNREPEATABLE);
    await inSync(...chain);
    await chain[i + 1].ask('CLIENT', 'KILL', 'TYPE', 'master');
    await fill(chain[0], UNREPEATABLE);
    await demandEqual(chain, options);
    demand(`full syncs of ${upstream.name}`, await upstream.info('sync_full'), 1);
    demand(`${upstream.name} resumed twice`, (await upstream.info('sync_partial_ok')) >= 2, true);
  }
}

const isCommon = (word) => ![NOT_COMMON, ODD_NUMBER, BLOCKING].some((pattern) => pattern.test(word));

/** Reading a pending entry again counts as a delivery, which neither Redis nor resplica tells its replicas of. */
function readsHistory(words) {
  const keysAndIds = words.slice(words.findIndex((word) => /^STREAMS$/i.test(word)) + 1);
  return /^XREADGROUP$/i.test(words[0]) && keysAndIds.slice(keysAndIds.length / 2).some((id) => id !== '>');
}

/** Redis rewrites only the last of the times for its replicas, and then cannot read its own command. */
function repeatsTime(words) {
  return /^MSETEX$/i.test(words[0]) && words.filter((word) => /^[EP]X(AT)?$/i.test(word)).length > 1;
}

async function writeAtRandom(chain, options = {}) {
  let lostByTheirs = 0;
  const subject = await Subject.connect(chain[0].port);
  closers.push(() => subject.close());
  for (let run = 0; run < Number(values.runs); run++) {
    const draw = new Draw(Number(values.seed) * 1_000_003 + run);
    const chosen = run % 2 === 1 ? families : [draw.pick(families)];
    const setup = chosen.flatMap(({ setup = [] }) => setup.map((template) => draw.words(template)));
    const drawn = Array.from({ length: SEQUENCE_LENGTH }, () => drawCommand(draw, chosen));
    const commands = [...setup, ...drawn].filter(
      (words) => !readsHistory(words) && !repeatsTime(words) && (!options.common || words.every(isCommon)),
    );
    await subject.replies([['FLUSHALL'], ...UNREPEATABLE, ...commands], 2);
    await inSync(...chain);
    const shown = commands.map((each) => showCommand(each).slice(0, 200));
    const failure = (cause) => new Error([`run ${run}: ${cause}`, ...shown].join('\n  '));
    for (const { name, info } of chain.slice(1)) {
      if ((await info('unexpected_error_replies')) !== '0') throw failure(`${name} could not apply a command`);
    }
    // Redis's stream leaves out a few details, so what counts is what a real replica makes of the same stream.
    const model = chain[0].name === RESPLICA ? chain[0] : chain.at(-1);
    if (model !== chain[0] && (await differenceOf(chain[0], model, options))) lostByTheirs++;
    for (const replica of chain.slice(1).filter((each) => each !== model)) {
      const difference = await differenceOf(model, replica, options);
      if (difference !== undefined) throw failure(difference);
    }
  }
  if (lostByTheirs > 0)
    console.log(`       (after ${lostByTheirs} sequences the real replica, too, differed from its primary)`);
}

async function expireAlong(chain) {
  await fill(chain[0], [
    ['FLUSHALL'],
    ['SET', 'key', 'v', 'PX', 50],
    ['HSETEX', 'hash', 'PX', 50, 'FIELDS', 1, 'f', 'v'],
  ]);
  await inSync(...chain);
  for (const { ask } of chain) await until('the keys to expire', async () => Number((await ask('DBSIZE')).text) === 0);
}

/** The roles go round and come back, and every write stays. */
async function tradePlaces(pair, options) {
  for (const [from, to] of [pair, pair.toReversed()]) {
    await fill(from, UNREPEATABLE);
    demand('WAIT', (await from.ask('WAIT', 1, PATIENCE_MS)).text, 1);
    const fullSyncs = await to.info('sync_full');
    demand('FAILOVER', (await from.ask('FAILOVER')).text, 'OK');
    await until('the failover', async () => (await from.info('master_link_status')) === 'up');
    await fill(to, UNREPEATABLE);
    await demandEqual([to, from], options);
    demand('full syncs', await to.info('sync_full'), fullSyncs);
  }
}

async function failOverBySentinel() {
  const primary = await startFromFile(CLI, ['save ""']);
  const replicas = [];
  for (const _ of [1, 2]) replicas.push(await startFromFile(CLI, ['save ""', `replicaof 127.0.0.1 ${primary.port}`]));
  for (const { info } of replicas) await until('the link', async () => (await info('master_link_status')) === 'up');
  const lines = [`sentinel monitor app 127.0.0.1 ${primary.port} 2`, 'sentinel down-after-milliseconds app 2000'];
  const sentinels = [];
  for (const _ of [1, 2, 3]) {
    sentinels.push(await startFromFile(latest, [...lines, 'sentinel failover-timeout app 10000'], '--sentinel'));
  }
  for (const { info } of sentinels) {
    await until('the sentinels to meet', async () => /status=ok.*slaves=2,sentinels=3/.test(await info('master0')));
  }
  await primary.ask('SET', 'confirmed', 'kept');
  demand('WAIT', (await primary.ask('WAIT', 2, PATIENCE_MS)).text, 2);
  await primary.kill();
  const named = async () =>
    Number((await sentinels[0].ask('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', 'app')).items[1].text);
  await until('a promotion', async () => (await named()) !== primary.port);
  const [heir, other] = replicas[0].port === (await named()) ? replicas : replicas.toReversed();
  // Sentinel drops a server's clients as it gives it a new role.
  await until('the other replica to follow', () => readFileSync(other.file, 'utf8').includes(` ${heir.port}\n`));
  await sleep(100);
  demand('the role', await heir.info('role'), 'master');
  demand('the confirmed write', (await heir.ask('GET', 'confirmed')).text, 'kept');
  demand('replicaof is in its file', /^replicaof/m.test(readFileSync(heir.file, 'utf8')), false);
  await fill(heir, UNREPEATABLE);
  await demandEqual([heir, other]);
  demand('full syncs', await heir.info('sync_full'), 0);
}

const everything = [...fieldDeadlineData(LARGE), ...streamAdditions(), ...commonData(LARGE)];
const TRANSFERS = {
  disk: { 'repl-diskless-sync': 'no' },
  diskless: { 'repl-diskless-sync': 'yes', 'repl-diskless-load': 'swapdb' },
};
for (const kinds of [
  [latest, RESPLICA, latest],
  [RESPLICA, latest, RESPLICA],
]) {
  const title = kinds.join(' -> ');
  for (const [transfer, directives] of Object.entries(TRANSFERS)) {
    await check(`${title}: ${transfer} transfer, cut links`, async () =>
      cutLinks(await startChain(kinds, directives, everything)),
    );
  }
  await check(`${title}: ${values.runs} random sequences, expiry`, async () => {
    const chain = await startChain(kinds, {}, []);
    await writeAtRandom(chain);
    await expireAlong(chain);
    for (const { name, info } of chain.slice(0, -1)) demand(`full syncs of ${name}`, await info('sync_full'), 1);
  });
}
for (const other of others) {
  for (const [transfer, directives] of Object.entries(TRANSFERS)) {
    for (const kinds of [
      [other, RESPLICA],
      [RESPLICA, other],
    ]) {
      await check(`${kinds.join(' -> ')}: ${transfer} transfer, a stream of every type, cut links`, async () => {
        const chain = await startChain(kinds, directives, commonData(LARGE));
        await demandEqual(chain, { common: true });
        await fill(chain[0], [['FLUSHALL'], ...commonData()]);
        await cutLinks(chain, { common: true });
      });
    }
  }
}
for (const other of others) {
  for (const kinds of [
    [other, RESPLICA, other],
    [RESPLICA, other],
  ]) {
    await check(`${kinds.join(' -> ')}: ${values.runs} random sequences`, async () => {
      const chain = await startChain(kinds, {}, []);
      await writeAtRandom(chain, { common: true });
      demand('full syncs', await chain[0].info('sync_full'), 1);
    });
  }
}
for (const other of positionals) {
  await check(`FAILOVER to ${other} and back`, async () =>
    tradePlaces(await startChain([RESPLICA, other], {}, commonData()), { common: true }),
  );
}
await check('Sentinel promotes a replica, which has the write that WAIT confirmed', failOverBySentinel);
console.log(`${tally.passed} passed, ${tally.failed} failed`);
process.exitCode = tally.failed > 0 ? 1 : 0;
