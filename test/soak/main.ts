// Thousands of connections of every temper against the built server. Any wrong reply ends the run, and so does
// anything that is still held once they have all gone.
//
//   npm run build && npx tsx test/soak/main.ts [seconds = 300] [connections = 5000] [port = a free one]
//
// It starts its own server on loopback, and stops by itself. `ulimit -n` must be above the number of connections.
// `roles.ts` says what they do. For a quick look, 10 seconds with 500 connections will do.
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { RawClient } from '../support/raw-client.ts';
import { startProcess } from '../support/redis-process.ts';
import { CHANNELS, LARGE, ROLES, shared, tally } from './roles.ts';

const MEGABYTE = 2 ** 20;
/** For compiled code, spare pages and malloc's free lists, which a server gains under load and keeps for the next. */
const ALLOWANCE = {
  used_memory: MEGABYTE / 16,
  objects: 2.5 * MEGABYTE,
  code: 4 * MEGABYTE,
  arrayBuffers: 8 * MEGABYTE,
  rss: 64 * MEGABYTE,
};
/** V8 shrinks its heap once it has been idle for a while. */
const SETTLING_SECONDS = 20;
const IDLE = { connected_clients: 1, blocked_clients: 0, watching_clients: 0, pubsub_channels: 0, pubsub_patterns: 0 };
/** For connecting, and for the last rounds to end. Past it, a reply counts as lost. */
const GRACE_SECONDS = 120;

const [seconds = 300, connections = 5000, port] = process.argv.slice(2).map(Number);
assert.ok(seconds > 0 && connections >= ROLES.length, 'usage: main.ts [seconds] [connections, 100 or more] [port]');
setTimeout(() => assert.fail('some connections never got their replies'), (seconds + GRACE_SECONDS) * 1000).unref();

const dir = mkdtempSync(join(tmpdir(), 'resplica-'));
process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
process.env.MEMORY_REPORT = join(dir, 'memory.json');
const [probe, program] = ['probe.cjs', '../../dist/cli.cjs'].map((path) =>
  fileURLToPath(new URL(path, import.meta.url)),
);
const server = await startProcess([process.execPath, '--expose-gc', '--require', probe, program], { dir, port });
const admin = await RawClient.connect(server.port);

async function info() {
  const lines = (await admin.call('INFO')).matchAll(/^(\w+):(\d+)\r$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

async function memory() {
  const file = process.env.MEMORY_REPORT;
  rmSync(file, { force: true });
  process.kill(server.pid, 'SIGUSR2');
  while (!existsSync(file)) await sleep(20);
  return { used_memory: (await info()).used_memory, ...JSON.parse(readFileSync(file, 'utf8')) };
}

/** Numbers the messages of each channel, until told to stop. */
async function publish(client, published, isOver) {
  while (!isOver()) {
    const replies = published.map((_, channel) => client.call('PUBLISH', channel, ++published[channel]));
    for (const reply of await Promise.all(replies)) assert.match(reply, /^:\d+\r\n$/);
    await sleep(200);
  }
}

async function play(role, first, context, until) {
  let client = first;
  while (Date.now() < until) {
    await sleep(Math.random() * 2000);
    await role(client, context);
    if (client.isClosed) client = await RawClient.connect(server.port);
  }
  assert.equal(await client.call('PING'), '+PONG\r\n');
  return client;
}

/** Gives the server's memory while every connection is still open. */
async function soak() {
  const clients = [];
  while (clients.length < connections + 2) clients.push(await RawClient.connect(server.port));
  const [publisher, feeder, ...players] = clients;
  const context = { helper: shared(feeder), published: Array(CHANNELS).fill(0) };
  const until = Date.now() + seconds * 1000;
  let isOver = false;
  const publishing = publish(publisher, context.published, () => isOver);
  const remaining = await Promise.all(
    players.map((client, i) => play(ROLES[i % ROLES.length], client, { ...context, key: `key:${i}` }, until)),
  );
  isOver = true;
  await publishing;
  const connected = await memory();
  for (const client of [publisher, feeder, ...remaining]) client.close();
  return connected;
}

await admin.call('SET', 'large', LARGE);
await admin.call('EVAL', 'return 1', 0);
const before = await memory();
const connected = await soak();
for (let tries = 0; tries < 100 && (await info()).connected_clients > 1; tries++) await sleep(100);
await memory();
await sleep(SETTLING_SECONDS * 1000);
const [after, state, keys] = [await memory(), await info(), await admin.call('DBSIZE')];
admin.close();
await server.close();

console.log(`${connections} connections for ${seconds} s`, tally, '\nMemory, in MB:');
const inMegabytes = (row) => Object.fromEntries(Object.entries(row).map(([k, v]) => [k, +(v / MEGABYTE).toFixed(2)]));
console.table({ before: inMegabytes(before), connected: inMegabytes(connected), after: inMegabytes(after) });
assert.equal(keys, ':1\r\n', 'a request that was never finished has run');
for (const [name, value] of Object.entries(IDLE)) assert.equal(state[name], value, `${name} is ${state[name]}`);
for (const [name, allowed] of Object.entries(ALLOWANCE))
  assert.ok(after[name] - before[name] <= allowed, `${name} grew`);
console.log('Every reply was right, and the memory is back within its allowance.');
