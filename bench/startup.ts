import { join, resolve } from 'node:path';
import { inTurns, run } from './contenders.ts';
import { median, ratios, spread, table } from './report.ts';

const FURTHER_SERVERS = 50;
const BARE = 'a bare `net` server';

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

/** The same for a first server, up to the point where ioredis has shaken hands, set a key and read it back. */
const programWithClient = (start) => `
const { Redis } = require('ioredis');
(async () => {
  const startedAt = performance.now();
  const client = new Redis(await (${start}), '127.0.0.1');
  await client.set('key', 'value');
  await client.get('key');
  console.log(performance.now() - startedAt);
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
      BARE,
      `new Promise((resolve) => net.createServer((socket) => socket.once('data', () => socket.write('+PONG')))
        .listen(0, '127.0.0.1', function () { resolve(this.address().port); }))`,
    ],
  ].filter(Boolean);
  const results = await inTurns(contenders, rounds * 3, async ([, start]) =>
    JSON.parse((await run(node, ['-e', program(start)])).stdout),
  );
  const withClient = await inTurns(contenders, rounds * 3, async ([name, start]) =>
    name === BARE ? undefined : Number((await run(node, ['-e', programWithClient(start)])).stdout),
  );
  const figures = contenders.map((_, i) => [
    results[i].map(([first]) => first),
    results[i].map((times) => median(times.slice(1))),
    withClient[i],
  ]);
  const row = table('ms', 'load, start and first reply', 'each further server', 'load, start and ioredis SET, GET');
  for (const [i, [name]] of contenders.entries()) {
    const [first, further, client] = figures[i];
    row(name, spread(first, 1), spread(further), name === BARE ? '' : spread(client, 1));
  }
  if (peer) row('resplica ÷ js-redis-server', ...figures[0].map((times, i) => spread(ratios(times, figures[1][i]))));
}
