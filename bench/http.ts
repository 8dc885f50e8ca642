// Upstash's REST protocol, beside a bare node:http server that parses each request's JSON and sends it back.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { freePort } from '../test/support/redis-process.ts';
import { inTurns, withServer } from './contenders.ts';
import { cpuWhenIdle } from './drivers.ts';
import { median, ratios, spread, table } from './report.ts';
import { times } from './workload.ts';

const CONNECTIONS = 16;
const TOKEN = 't'.repeat(48);
const ECHO = `
  http.createServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk)).on('end', () => {
      const body = JSON.stringify({ result: JSON.parse(Buffer.concat(chunks)) });
      response.writeHead(200, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) });
      response.end(body);
    });
  }).listen(0, '127.0.0.1', function () { console.log(String(this.address().port)) })`;

const DOCUMENT = JSON.stringify(times(2500, (i) => ({ id: i, name: `user number ${i}` })));
const WORKLOADS = {
  SET: { path: '/', body: ['SET', 'key', 'value'], requests: 64_000 },
  GET: { path: '/', body: ['GET', 'key'], requests: 64_000 },
  'pipeline of 10': { path: '/pipeline', body: times(10, (i) => ['INCR', `n${i}`]), requests: 32_000 },
  'transaction of 3': { path: '/multi-exec', body: times(3, (i) => ['INCR', `n${i}`]), requests: 32_000 },
  'SET of 100 KB of JSON': { path: '/', body: ['SET', 'key', DOCUMENT], requests: 1600 },
};

export async function http({ pair: [, resplica], node, rounds, match }) {
  const row = table('request', 'node:http, requests/s', 'resplica', 'CPU µs: node:http, resplica');
  for (const [name, workload] of Object.entries(WORKLOADS).filter(([name]) => name.includes(match))) {
    const contenders = [() => measureEcho(node, workload), () => measureResplica(resplica, workload)];
    const results = await inTurns(contenders, rounds, (measure) => measure());
    const [bare, ours] = results.map((runs) => runs.map(({ rate }) => rate));
    const costs = results.map((runs) => median(runs.map(({ cpu }) => cpu)).toFixed(1));
    row(name, Math.round(median(bare)), spread(ratios(ours, bare)), costs.join(', '));
  }
}

async function measureEcho(node, workload) {
  const child = spawn(node, ['--eval', ECHO], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    return await measure(Number(String(await once(child.stdout, 'data'))), child.pid, workload);
  } finally {
    child.kill();
  }
}

async function measureResplica(resplica, workload) {
  const port = await freePort();
  return withServer(resplica, { emulate: 'upstash', 'http-port': port, 'http-token': TOKEN }, async (server) => {
    await server.call('SET', 'key', 'value');
    return measure(port, server.pid, workload);
  });
}

async function measure(port, pid, { path, body, requests }) {
  const json = JSON.stringify(body);
  const head = [
    `POST ${path} HTTP/1.1`,
    'host: localhost',
    'content-type: application/json',
    'upstash-encoding: base64',
  ];
  const lines = [...head, `authorization: Bearer ${TOKEN}`, `content-length: ${json.length}`, '', json];
  const request = Buffer.from(lines.join('\r\n'));
  const sockets = times(CONNECTIONS, () => connect({ port, host: '127.0.0.1', noDelay: true }));
  const load = (count) => Promise.all(sockets.map((socket) => repeat(socket, request, count / CONNECTIONS)));
  await load(requests / 4);
  const [cpuBefore, started] = [await cpuWhenIdle(pid), performance.now()];
  await load(requests);
  const rate = (requests * 1000) / (performance.now() - started);
  const cpu = ((await cpuWhenIdle(pid)) - cpuBefore) / requests;
  for (const socket of sockets) socket.destroy();
  return { rate, cpu };
}

/** Sends the request again as each response ends. Node's own client would be slower than either server. */
function repeat(socket, request, count) {
  return new Promise((resolve, reject) => {
    let [answered, missing] = [0, 0];
    const receive = (chunk) => {
      if (missing === 0) {
        const head = chunk.latin1Slice(0, chunk.indexOf('\r\n\r\n') + 4);
        if (!head.startsWith('HTTP/1.1 200')) return reject(new Error(String(chunk)));
        missing = head.length + Number(/content-length: (\d+)/.exec(head)[1]);
      }
      missing -= chunk.length;
      if (missing > 0) return;
      if (++answered < count) return socket.write(request);
      socket.off('data', receive);
      resolve();
    };
    socket.on('data', receive).once('error', reject).write(request);
  });
}
