import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { RawClient } from '../test/support/raw-client.ts';
import { encodeRequest } from '../test/support/resp.ts';
import { inTurns, withServer } from './contenders.ts';
import { chart, geometricMean, median, ratios, spread, table } from './report.ts';

const VALUE = 'x'.repeat(32);
const KEY = 'key:__rand_int__';
const LIMITER = `local n = redis.call('INCR', KEYS[1])
if n == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
if n > tonumber(ARGV[1]) then return 0 end
return 1`;

const MILLION_KEYS = '-c 50 -r 1000000 -d 32';
const PIPELINED = '-c 50 -P 32 -r 100000 -d 32';
const UNPIPELINED = '-c 50 -r 100000 -d 32';

/** Each timed run follows an untimed one of this share of its length, in which V8 compiles the hot paths. */
const WARM_UP = 0.25;
/** js-redis-server gets few requests, since its lists take longer for each element they hold. */
const PEER_REQUESTS = 4800;

const builtIn = (test) => ['-t', test];

/** `fill` is a command that runs first, as often as the timed one and its warm-up together, or `fillCount` times. */
export const MIX = [
  { name: 'SET', words: builtIn('set') },
  { name: 'GET', words: builtIn('get'), fill: builtIn('set'), fillCount: 400_000 },
  { name: 'INCR', words: builtIn('incr') },
  { name: 'LPUSH', words: builtIn('lpush') },
  { name: 'RPOP', words: builtIn('rpop'), fill: builtIn('lpush') },
  { name: 'SADD', words: builtIn('sadd') },
  { name: 'HSET', words: builtIn('hset') },
  { name: 'ZADD', words: builtIn('zadd'), requests: 400_000 },
  { name: 'XADD', words: builtIn('xadd'), requests: 600_000 },
  { name: 'EVAL', words: ['EVAL', LIMITER, 1, KEY, 100, 60_000], requests: 300_000 },
].map((workload) => ({ flags: PIPELINED, requests: 1_000_000, ...workload }));

export async function core(bench) {
  const fill = { fill: builtIn('set'), fillCount: 2_000_000, fillFlags: `${MILLION_KEYS} -P 32` };
  await compare(bench, bench.pair, [
    { name: 'SET, pipeline 32', flags: `${MILLION_KEYS} -P 32`, words: builtIn('set'), requests: 1_500_000 },
    { name: 'GET, pipeline 32', flags: `${MILLION_KEYS} -P 32`, words: builtIn('get'), requests: 1_500_000, ...fill },
    { name: 'GET, no pipeline', flags: MILLION_KEYS, words: builtIn('get'), requests: 120_000, ...fill },
  ]);
}

export async function mix(bench) {
  const bars = await compare(bench, bench.everyone, MIX);
  if (bench.chart) writeFileSync(bench.chart, chart("Throughput at pipeline 32, as a share of Redis's", bars));
}

export async function peer(bench) {
  if (bench.peerServer === undefined) return;
  const row = table('workload', 'js-redis-server, requests/s');
  for (const workload of MIX.filter(({ name }) => name.includes(bench.match))) {
    const { rate } = await measure(bench, bench.peerServer, {
      ...workload,
      requests: PEER_REQUESTS,
      fillCount: undefined,
    });
    row(workload.name, Math.round(rate).toLocaleString('en'));
  }
}

export async function latency(bench) {
  const unpipelined = MIX.map((workload) => ({
    ...workload,
    flags: UNPIPELINED,
    requests: 200_000,
    fillFlags: PIPELINED,
  }));
  await compare(bench, bench.pair, unpipelined, { showLatency: true });
}

export async function others(bench) {
  const hundred = (name, fill, ...words) => ({ name, words, fill, fillCount: 2000, requests: 60_000 });
  const large = { flags: '-c 10 -r 1000 -d 100000', requests: 10_000 };
  const sha = createHash('sha1').update(LIMITER).digest('hex');
  const workloads = [
    { name: 'SET with a TTL', words: ['SET', KEY, VALUE, 'EX', 100] },
    { name: 'SET with the AOF on', words: builtIn('set'), directives: { appendonly: 'yes' } },
    { name: 'SET of 100 KB', words: builtIn('set'), ...large },
    { name: 'GET of 100 KB', words: builtIn('get'), fill: builtIn('set'), fillCount: 5000, ...large },
    { name: 'SETBIT', words: ['SETBIT', KEY, 1000, 1] },
    { name: 'PFADD', words: ['PFADD', 'visitors', KEY] },
    { name: 'GEOADD', words: ['GEOADD', 'places', '13.36', '38.11', KEY], requests: 300_000 },
    {
      name: 'EVALSHA',
      words: ['EVALSHA', sha, 1, KEY, 100, 60_000],
      fill: ['SCRIPT', 'LOAD', LIMITER],
      fillCount: 1,
      requests: 300_000,
    },
    hundred('LRANGE of 100', builtIn('lpush'), 'LRANGE', 'mylist', 0, 99),
    hundred('ZRANGE of 100', builtIn('zadd'), 'ZRANGE', 'myzset', 0, 99),
    { ...hundred('XRANGE of 100', builtIn('xadd'), 'XRANGE', 'mystream', '-', '+', 'COUNT', 100), requests: 15_000 },
    { name: 'MULTI of 3', drive: transactions, requests: 200_000 },
    { name: 'PUBLISH to 50', words: ['PUBLISH', 'news', VALUE], before: subscribers, requests: 100_000 },
  ];
  await compare(
    bench,
    bench.everyone,
    workloads.map((workload) => ({ flags: PIPELINED, requests: 600_000, ...workload })),
  );
}

async function compare(bench, contenders, workloads, { showLatency = false } = {}) {
  const rivals = contenders.slice(1).map(({ name }) => `${name} ÷ Redis`);
  const row = table(
    'workload',
    'Redis, requests/s',
    ...rivals,
    'CPU µs: Redis, resplica',
    ...(showLatency ? ['p99 ms: Redis, resplica'] : []),
  );
  const bars = [];
  for (const workload of workloads.filter(({ name }) => name.includes(bench.match))) {
    const results = await inTurns(contenders, bench.rounds, (contender) => measure(bench, contender, workload));
    const [baseline, ...rates] = results.map((runs) => runs.map(({ rate }) => rate));
    const both = (field) =>
      results
        .slice(0, 2)
        .map((runs) => median(runs.map((run) => run[field])).toFixed(2))
        .join(', ');
    const cells = rates.map((each) => spread(ratios(each, baseline)));
    row(
      workload.name,
      Math.round(median(baseline)).toLocaleString('en'),
      ...cells,
      both('cpu'),
      ...(showLatency ? [both('p99')] : []),
    );
    bars.push({ name: workload.name, ratio: median(ratios(rates[0], baseline)) });
  }
  const shares = bars.map(({ ratio }) => ratio);
  console.log(
    `\nresplica ÷ Redis: geometric mean ${geometricMean(shares).toFixed(2)}, lowest ${Math.min(...shares).toFixed(2)}`,
  );
  return bars;
}

export function measure(
  bench,
  contender,
  { flags, words, fill, fillFlags = flags, directives, before, drive, ...counts },
) {
  const { requests, fillCount = Math.ceil(requests * (1 + WARM_UP)) } = counts;
  const go = drive ?? ((server, count) => bench.load(server, `${flags} -n ${count}`, words));
  return withServer(contender, directives, async (server) => {
    if (fill) await bench.load(server, `${fillFlags} -n ${fillCount}`, fill);
    await before?.(server);
    await go(server, Math.ceil(requests * WARM_UP));
    const cpuBefore = server.cpuMicroseconds();
    const result = await go(server, requests);
    return { ...result, cpu: (server.cpuMicroseconds() - cpuBefore) / requests };
  });
}

async function subscribers({ port }) {
  for (let i = 0; i < 50; i++) {
    const client = await RawClient.connect(port);
    await client.call('SUBSCRIBE', 'news');
    client.socket.removeAllListeners('data').setEncoding('latin1').resume();
  }
}

/** redis-benchmark cannot send transactions. Each batch ends with a PING, whose reply asks for the next. */
async function transactions({ port }, count) {
  const [clients, perBatch] = [50, 32];
  const one = (i) => [['MULTI'], ['SET', `a${i}`, VALUE], ['INCR', `b${i}`], ['GET', `a${i}`], ['EXEC']];
  const batch = Buffer.from(
    [...Array.from({ length: perBatch }, (_, i) => one(i)).flat(), ['PING']].map(encodeRequest).join(''),
  );
  const batches = Math.ceil(count / clients / perBatch);
  const startedAt = performance.now();
  const client = async () => {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true });
    let [left, tail] = [batches, ''];
    socket.write(batch);
    for await (const chunk of socket) {
      tail = (tail + chunk.subarray(-7).toString()).slice(-7);
      if (tail !== '+PONG\r\n') continue;
      if (--left === 0) return;
      socket.write(batch);
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  return { rate: (batches * clients * perBatch * 1000) / (performance.now() - startedAt) };
}
