// What the connections of a soak do. Each role plays one round on a connection, knows every reply that it must get,
// and leaves no key behind. A round that closes its connection gets a new one for the next.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { encodeRequest } from '../support/resp.ts';

export const CHANNELS = 50;
export const LARGE = 'large value '.repeat(5000);

const OK = '+OK\r\n';
const QUEUED = '+QUEUED\r\n';
const integer = (n) => `:${n}\r\n`;
const bulk = (text) => `$${String(text).length}\r\n${text}\r\n`;
const list = (...texts) => encodeRequest(texts);
const LARGE_REPLY = bulk(LARGE);
const below = (n) => Math.floor(Math.random() * n);
const pick = (choices) => choices[below(choices.length)];

export const tally = { replies: 0, messages: 0, disconnects: 0 };

/** A step is a request's words, then the reply to expect. */
function requestsOf(steps) {
  return steps.map((step) => encodeRequest(step.slice(0, -1))).join('');
}

async function check(client, steps) {
  for (const step of steps) {
    const reply = await client.read();
    if (reply !== step.at(-1)) assert.fail(`${step[0]} ${step[1]} got ${JSON.stringify(reply.slice(0, 200))}`);
    tally.replies++;
  }
}

function exchange(client, ...steps) {
  client.write(requestsOf(steps));
  return check(client, steps);
}

async function hangUp(client) {
  tally.disconnects++;
  if (below(2)) client.socket.resetAndDestroy();
  else client.close();
  await client.closed;
}

/** A batch over several types, cut in two at any byte. */
async function pipeline(client, { key }) {
  const value = `${key}\r\n\0${'v'.repeat(below(300))}`;
  const steps = Array.from({ length: 1 + below(8) }, (_, i) => [
    ['INCR', `${key}:n`, integer(i + 1)],
    ['RPUSH', `${key}:list`, value + i, integer(i + 1)],
    ['LINDEX', `${key}:list`, -1, bulk(value + i)],
    ['HSET', `${key}:hash`, i, value, integer(1)],
  ]).flat();
  steps.push(
    ['MULTI', OK],
    ['HGET', `${key}:hash`, 0, QUEUED],
    ['DEL', `${key}:n`, `${key}:list`, `${key}:hash`, QUEUED],
    ['EXEC', `*2\r\n${bulk(value)}${integer(3)}`],
    ['EVAL', 'return ARGV[1]', 0, value, bulk(value)],
  );
  const bytes = requestsOf(steps);
  const cut = below(bytes.length);
  client.write(bytes.slice(0, cut));
  await sleep(below(20));
  client.write(bytes.slice(cut));
  await check(client, steps);
}

/** Hears a run of messages with no gap, starting no later than the first one sent after it subscribed. */
async function subscriber(client, { published }) {
  const channel = below(CHANNELS);
  const confirmation = (verb, count) => `*3\r\n${bulk(verb)}${bulk(channel)}${integer(count)}`;
  await exchange(client, ['SUBSCRIBE', channel, confirmation('subscribe', 1)]);
  const latestStart = published[channel] + 1;
  let reply = await client.frame();
  let next = Number(reply.items[2].text);
  assert.ok(next <= latestStart, `channel ${channel} began at ${next}, after ${latestStart}`);
  for (let left = 1 + below(8); reply.raw !== confirmation('unsubscribe', 0); reply = await client.frame()) {
    assert.equal(reply.raw, list('message', channel, next++));
    tally.messages++;
    if (--left === 0) client.send('UNSUBSCRIBE', channel);
  }
}

/** Waits for another connection to feed it, or for its timeout, with a request queued behind. */
async function blocked(client, { key, helper }) {
  const [wait, feed] = pick([
    [
      ['BLPOP', key, 0, list(key, 'job')],
      ['RPUSH', key, 'job', integer(1)],
    ],
    [
      ['BZPOPMIN', key, 0, list(key, 'job', 7)],
      ['ZADD', key, 7, 'job', integer(1)],
    ],
    [['BRPOP', key, 0.3, '*-1\r\n']],
  ]);
  const woken = exchange(client, wait, ['EXISTS', key, integer(0)]);
  const fed = feed && sleep(below(3000)).then(() => helper([feed]));
  await Promise.all([woken, fed]);
}

/** Asks for up to 12 MB and reads none of it for a while. Then it reads it all, or goes away. */
async function stalled(client) {
  const steps = Array.from({ length: 1 + below(200) }, () => ['GET', 'large', LARGE_REPLY]);
  client.socket.pause();
  client.write(requestsOf(steps));
  await sleep(1000 + below(4000));
  client.socket.resume();
  await (below(4) ? hangUp(client) : check(client, steps));
}

/** Goes away in the middle of something. None of its writes may ever happen. */
async function abrupt(client, { key }) {
  await pick([
    () => client.write(encodeRequest(['SET', key, LARGE]).slice(0, 1 + below(LARGE.length))),
    () => exchange(client, ['WATCH', key, OK], ['MULTI', OK], ['SET', key, 'never', QUEUED]),
    () => client.write(encodeRequest(['BLPOP', key, 0]) + encodeRequest(['SET', key, 'never'])),
    () => client.send('XREAD', 'BLOCK', 60_000, 'STREAMS', key, '$'),
    () => client.send('PSUBSCRIBE', `${below(CHANNELS)}*`),
    () => client.send('GET', 'large'),
  ])();
  await sleep(below(2000));
  await hangUp(client);
}

/** Runs steps on a connection that many share. Each batch takes its replies before the next one's come. */
export function shared(client) {
  return (steps) => {
    client.write(requestsOf(steps));
    return Promise.all(steps.map((step) => check(client, [step])));
  };
}

/** Of every hundred connections. */
export const ROLES = [
  [30, pipeline],
  [30, subscriber],
  [25, blocked],
  [1, stalled],
  [14, abrupt],
].flatMap(([share, role]) => Array(share).fill(role));
