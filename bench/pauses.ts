// How long a bystander waits while the server does something big.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { inTurns, withServer } from './contenders.ts';
import { fill, keyName, stringKey } from './fill.ts';
import { median, ratios, spread, table } from './report.ts';

const MILLION = 1_000_000;

/** In a thread of its own, so that the benchmark's own work is not taken for the server's. */
const BYSTANDER = `
const { parentPort, workerData: port } = require('node:worker_threads');
const socket = require('node:net').connect({ port, host: '127.0.0.1', noDelay: true });
let [longest, sentAt, replies] = [0, 0, 0];
const ask = () => { sentAt = performance.now(); socket.write('PING\\r\\n'); };
socket.on('connect', ask).on('data', () => {
  if (++replies === 20) parentPort.postMessage('ready');
  if (replies > 20) longest = Math.max(longest, performance.now() - sentAt);
  setTimeout(ask, 1);
});
parentPort.on('message', () => parentPort.postMessage(longest));`;

/** The longest that a PING took, in milliseconds, while `work` ran. */
async function longestWait({ port }, work) {
  const worker = new Worker(BYSTANDER, { eval: true, workerData: port, execArgv: [] });
  await once(worker, 'message');
  await work();
  await sleep(20);
  worker.postMessage('report');
  const [longest] = await once(worker, 'message');
  await worker.terminate();
  return longest;
}

async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

async function until(server, words, text) {
  while (!(await server.call(...words)).includes(text)) await sleep(20);
}

export async function snapshot({ pair, rounds }) {
  const [redis, resplica] = await inTurns(pair, rounds, (contender) =>
    withServer(contender, {}, async (server) => {
      await fill(server, MILLION, stringKey);
      let background;
      const wait = await longestWait(server, async () => {
        background = await timed(() =>
          server.call('BGSAVE').then(() => until(server, ['INFO', 'persistence'], 'rdb_bgsave_in_progress:0')),
        );
      });
      const save = await timed(() => server.call('SAVE'));
      await server.kill();
      const startedAt = performance.now();
      const load = await withServer(contender, { dir: server.dir }, async (restarted) => {
        const elapsed = performance.now() - startedAt;
        if ((await restarted.call('DBSIZE')) !== `:${MILLION}\r\n`) throw new Error('keys were lost');
        return elapsed;
      });
      return { 'longest wait during BGSAVE': wait, BGSAVE: background, SAVE: save, 'start and load': load };
    }),
  );
  const row = table('1,000,000 keys, ms', 'Redis', 'resplica', 'resplica ÷ Redis');
  for (const name of Object.keys(redis[0])) {
    const [theirs, ours] = [redis, resplica].map((runs) => runs.map((run) => run[name]));
    row(name, spread(theirs, 0), spread(ours, 0), median(ratios(ours, theirs)).toFixed(2));
  }
}

const thenFreed =
  (...words) =>
  (server) =>
    server.call(...words).then(() => sleep(1000));
const members =
  (...words) =>
  (i) => [...words, keyName(i)];

const STALLS = [
  ['growing the keyspace', undefined, (server) => fill(server, MILLION, stringKey)],
  ['FLUSHALL', stringKey, thenFreed('FLUSHALL')],
  ['DEL of a set', members('SADD', 'big'), thenFreed('DEL', 'big')],
  ['DEL of a sorted set', members('ZADD', 'big', 0), thenFreed('DEL', 'big')],
  ['DEL of a list', members('RPUSH', 'big'), thenFreed('DEL', 'big')],
  ['DEL of a hash', (i) => ['HSET', 'big', keyName(i), 'v'], thenFreed('DEL', 'big')],
  ['DEL of a stream', members('XADD', 'big', '*', 'field'), thenFreed('DEL', 'big')],
  [
    'all keys expiring at once',
    (i, dueAt) => [...stringKey(i), 'PXAT', dueAt],
    (server) => until(server, ['DBSIZE'], ':0'),
  ],
];

export async function stalls({ pair, match }) {
  const row = table('longest wait with 1,000,000 elements, ms', 'Redis', 'resplica');
  for (const [name, commandAt, work] of STALLS.filter(([each]) => each.includes(match))) {
    const waits = await inTurns(pair, 1, (contender) =>
      withServer(contender, {}, async (server) => {
        const dueAt = Date.now() + 8000;
        if (commandAt) await fill(server, MILLION, (i) => commandAt(i, dueAt));
        return longestWait(server, () => work(server));
      }),
    );
    row(name, ...waits.map(([wait]) => wait.toFixed(0)));
  }
}

const FOR_AGES = 1_000_000;

/** Each has its name, the command that adds element `i`, and one that changes the collection while it is saved. */
const COLLECTIONS = [
  ['hash', (i) => ['HSET', 'big', keyName(i), i], (i) => ['HDEL', 'big', keyName(i)]],
  [
    'hash with field TTLs',
    (i) => ['HSETEX', 'big', 'EX', FOR_AGES, 'FIELDS', 1, keyName(i), i],
    (i) => ['HPERSIST', 'big', 'FIELDS', 1, keyName(i)],
  ],
  ['set', members('SADD', 'big'), members('SREM', 'big')],
  ['sorted set', (i) => ['ZADD', 'big', i, keyName(i)], members('ZINCRBY', 'big', 1000)],
  ['list', members('RPUSH', 'big'), (i) => ['LSET', 'big', i, 'changed']],
  ['stream, all pending', (i) => ['XADD', 'big', `${i}-1`, 'field', i], (i) => ['XACK', 'big', 'group', `${i}-1`]],
  ['string of 32 MB', members('APPEND', 'big'), (i) => ['SETBIT', 'big', i, 1]],
];

async function deliverAll(server, count) {
  await server.call('XGROUP', 'CREATE', 'big', 'group', 0);
  await fill(server, count / 20, () => ['XREADGROUP', 'GROUP', 'group', 'c', 'COUNT', 20, 'STREAMS', 'big', '>']);
}

/** The longest wait of a bystander or of the client itself, which sends `commandAt` until the job is over. */
async function waitDuring(server, job, commandAt) {
  let own = 0;
  const call = async (words) => {
    own = Math.max(own, await timed(() => server.call(...words)));
  };
  const isRunning = async () => /(bgsave|rewrite)_in_progress:1/.test(await server.call('INFO', 'persistence'));
  const bystander = await longestWait(server, async () => {
    await call([job]);
    for (let i = 0; await isRunning(); i++) await (commandAt ? call(commandAt(i)) : sleep(20));
  });
  return Math.max(own, bystander);
}

export async function collections({ pair, match }) {
  const count = 2 * MILLION;
  const row = table('longest wait while 2,000,000 elements are saved, ms', 'Redis', 'resplica');
  for (const [name, commandAt, editAt] of COLLECTIONS.filter(([each]) => each.includes(match))) {
    const scattered = (i) => editAt((i * 7919) % count);
    const [redis, resplica] = await inTurns(pair, 1, (contender) =>
      withServer(contender, {}, async (server) => {
        await fill(server, count, commandAt);
        if (name.startsWith('stream')) await deliverAll(server, count);
        await server.call('CONFIG', 'SET', 'aof-use-rdb-preamble', 'no');
        return {
          BGSAVE: await waitDuring(server, 'BGSAVE'),
          'BGSAVE, edited': await waitDuring(server, 'BGSAVE', scattered),
          'rewrite as commands, edited': await waitDuring(server, 'BGREWRITEAOF', scattered),
          'BGSAVE, deleted': await waitDuring(server, 'BGSAVE', () => ['UNLINK', 'big']),
        };
      }),
    );
    for (const job of Object.keys(redis[0]))
      row(`${name}: ${job}`, redis[0][job].toFixed(0), resplica[0][job].toFixed(0));
  }
}

export async function big(bench) {
  const count = 20 * MILLION;
  const row = table('20,000,000 keys', 'filling, s', 'longest wait, ms', 'process, MB', 'GET/s at pipeline 32');
  for (const contender of bench.pair) {
    await withServer(contender, {}, async (server) => {
      let filling;
      const wait = await longestWait(server, async () => {
        filling = await timed(() => fill(server, count, stringKey));
      });
      const { rate } = await bench.load(server, `-c 50 -P 32 -r ${count} -n ${MILLION}`, ['-t', 'get']);
      if (!(await server.call('INFO', 'stats')).includes('keyspace_misses:0\r')) throw new Error('keys were lost');
      row(
        contender.name,
        ...[filling / 1000, wait, server.residentMb(), rate].map((figure) => Math.round(figure).toLocaleString('en')),
      );
    });
  }
}
