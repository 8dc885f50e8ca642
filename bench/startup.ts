import { join, resolve } from 'node:path';
import { inTurns, run } from './contenders.ts';
import { median, spread, table } from './report.ts';

const FURTHER_SERVERS = 50;

/** A program that loads a package, then times servers from their start to the reply to a first PING. */
const program = (start) => `
const net = require('node:net');
const ping = (port) => new Promise((resolve) => {
  const socket = net.connect(port, '127.0.0.1', () => socket.write('*1\\r\\n$4\\r\\nPING\\r\\n'));
  socket.once('data', () => resolve(socket.destroy()));
});
(async () => {
  const times = [];
  for (let i = 0; i <= ${FURTHER_SERVERS}; i++) {
    const startedAt = performance.now();
    await ping(await (${start}));
    times.push(performance.now() - startedAt);
  }
  console.log(JSON.stringify(times));
  process.exit();
})();`;

export async function startup({ node, peer, rounds }) {
  const load = (path) => `require(${JSON.stringify(resolve(path))})`;
  const contenders = [
    ['resplica', `${load('dist/index.cjs')}.startServer().then(({ port }) => port)`],
    peer && [
      'js-redis-server',
      `${load(join(peer, 'node_modules/js-redis-server'))}.createRedisMock().then(({ port }) => port)`,
    ],
    [
      'a bare `net` server',
      `new Promise((resolve) => net.createServer((socket) => socket.once('data', () => socket.write('+PONG')))
        .listen(0, '127.0.0.1', function () { resolve(this.address().port); }))`,
    ],
  ].filter(Boolean);
  const results = await inTurns(contenders, rounds * 3, async ([, start]) =>
    JSON.parse((await run(node, ['-e', program(start)])).stdout),
  );
  const row = table('ms', 'load, start and first reply', 'each further server');
  for (const [i, [name]] of contenders.entries()) {
    row(
      name,
      spread(
        results[i].map(([first]) => first),
        1,
      ),
      spread(results[i].map((times) => median(times.slice(1)))),
    );
  }
}
