import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { RawClient } from '../test/support/raw-client.ts';
import { freePort, launch, startProcess } from '../test/support/redis-process.ts';

/** Linux counts a process's CPU time in hundredths of a second. */
const MICROSECONDS_PER_TICK = 10_000;

export const run = promisify(execFile);

/** The servers to measure, Redis first, and the load generator that comes with Redis. */
export function lineUp(redisPath, { valkey, peer, node }) {
  const contender = (name, command) => ({
    name,
    start: (directives) => startProcess(command, directives).then(instrument),
  });
  const redis = contender('Redis', redisPath);
  const resplica = contender('resplica', [node, resolve('dist/cli.cjs')]);
  const startPeer = async () => {
    const port = await freePort();
    const cli = join(peer, 'node_modules/js-redis-server/dist/cli.js');
    return instrument(await launch([node, cli, '--port', String(port)], port));
  };
  const startEmbedded = async () => {
    const port = await freePort();
    return launch([node, '--eval', `require('./dist/index.cjs').startServer({ port: ${port} })`], port);
  };
  return {
    redisPath,
    embeddedServer: { name: 'embedded', start: startEmbedded },
    pair: [redis, resplica],
    everyone: [redis, resplica, valkey && contender('Valkey', valkey)].filter(Boolean),
    peerServer: peer && { name: 'js-redis-server', start: startPeer },
    nodeVersion: execFileSync(node, ['--version']).toString().trim(),
    /** Runs redis-benchmark, and gives its requests per second and its latencies in milliseconds. */
    async load({ port }, flags, words) {
      const all = ['-h', '127.0.0.1', '-p', port, '--csv', ...flags.split(' '), ...words].map(String);
      const { stdout } = await run(join(dirname(redisPath), 'redis-benchmark'), all);
      const [rate, , , , , p99, max] = stdout.trim().split('","').slice(-7).map(Number.parseFloat);
      return { rate, p99, max };
    },
  };
}

async function instrument(server) {
  const client = await RawClient.connect(server.port);
  const proc = (file) => readFileSync(`/proc/${server.pid}/${file}`, 'latin1');
  const megabytes = (field) => Number(proc('status').match(`${field}:\\s*(\\d+)`)[1]) / 1024;
  return {
    ...server,
    call: (...words) => client.call(...words),
    cpuMicroseconds: () =>
      proc('stat')
        .split(' ')
        .slice(13, 15)
        .reduce((sum, ticks) => sum + ticks * MICROSECONDS_PER_TICK, 0),
    residentMb: () => megabytes('VmRSS'),
    peakMb: () => megabytes('VmHWM'),
    close() {
      client.close();
      return server.close();
    },
  };
}

/** Gives `use` a fresh server. */
export async function withServer(contender, directives, use) {
  const server = await contender.start(directives);
  try {
    return await use(server);
  } finally {
    await server.close();
  }
}

/** Lets the contenders take turns, in an order that flips each round. Gives each one's results, by round. */
export async function inTurns(contenders, rounds, measure) {
  const results = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    const order = round % 2 === 0 ? [...contenders.keys()] : [...contenders.keys()].reverse();
    for (const i of order) results[i].push(await measure(contenders[i]));
  }
  return results;
}
