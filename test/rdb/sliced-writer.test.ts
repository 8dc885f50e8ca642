import Parser from 'redis-parser';
import { describe, expect, test } from 'vitest';
import { Housekeeping } from '../../src/engine/housekeeping.ts';
import { Durability } from '../../src/engine/ports/durability.ts';
import { Snapshots } from '../../src/engine/snapshots.ts';
import { CommandEncoder } from '../../src/features/persistence/command-encoder.ts';
import { encodeAll } from '../../src/rdb/encoder.ts';
import { RdbLoader } from '../../src/rdb/loader.ts';
import { dumpValue } from '../../src/rdb/values.ts';
import { Snapshot } from '../../src/store/snapshot.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { Random } from '../../src/util/random.ts';
import { observedServer } from '../support/observed-server.ts';
import { liveBytes, testStore } from '../support/store.ts';

const SIZE = 1200;
const member = (i) => `${i}-${'m'.repeat(60)}`;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const members = (from, count, make = (each) => each) => times(count, (i) => make(member(from + i), i)).join(' ');
const noise = (length, random) => times(length, () => String.fromCharCode(33 + random.below(200))).join('');

/** For each kind, the commands that make a large value at K, and edits of it. `n` gives a random number below its own. */
const KINDS = {
  hash: {
    fill: () => [`HSET K ${members(0, SIZE, (each, i) => `${each} ${i}`)}`],
    edits: (n) => [
      `HSET K ${member(n(SIZE))} ${n(1000)}`,
      `HSET K ${member(n(SIZE))} ${'v'.repeat(1 + n(300))}`,
      `HINCRBY K ${member(n(SIZE))} 1`,
      `HSET K ${members(SIZE + n(SIZE), 700, (each) => `${each} new`)}`,
      `HDEL K ${members(n(100), SIZE - 100)}`,
      `HPEXPIRE K ${1 + n(100)} FIELDS 1 ${member(n(SIZE))}`,
    ],
  },
  'hash with field TTLs': {
    fill: () => [
      ...KINDS.hash.fill(),
      ...times(9, (i) => `HPEXPIRE K ${10 + i * 20} FIELDS 99 ${members(i * 99, 99)}`),
    ],
    edits: (n) => [...KINDS.hash.edits(n), `HPERSIST K FIELDS 9 ${members(n(SIZE), 9)}`],
  },
  set: {
    fill: () => [`SADD K ${members(0, SIZE)}`],
    edits: (n) => [
      `SREM K ${member(n(SIZE))}`,
      `SADD K ${members(n(2 * SIZE), 700)}`,
      `SREM K ${members(n(100), SIZE - 100)}`,
      `SPOP K ${n(SIZE + 200)}`,
    ],
  },
  'sorted set': {
    fill: () => [`ZADD K ${members(0, SIZE, (each, i) => `${i % 500} ${each}`)}`],
    edits: (n) => [
      `ZINCRBY K ${n(600) - 300} ${member(n(SIZE))}`,
      `ZADD K ${members(n(2 * SIZE), 300, (each) => `${n(100) - 50} ${each}`)}`,
      `ZREM K ${member(n(SIZE))}`,
      `ZPOPMAX K ${n(50)}`,
      `ZREMRANGEBYRANK K ${n(100)} ${n(SIZE)}`,
    ],
  },
  list: {
    fill: (random) => [
      `RPUSH K ${members(0, SIZE)}`,
      // Too long for a block, and then the one length whose listpack the servers read differently.
      `RPUSH K ${'p'.repeat(20_000)}`,
      ...(random.below(2) ? ['CONFIG SET list-max-listpack-size -5', 'DEL K'] : []),
      `RPUSH K ${members(0, 2 * SIZE)} ${'d'.repeat(2 ** 14 - 6)}`,
    ],
    edits: (n) => [
      `LPUSH K ${members(0, 1 + n(200))}`,
      `RPUSH K ${members(0, 1 + n(200))}`,
      `LPOP K ${n(300)}`,
      `RPOP K ${n(300)}`,
      `LSET K ${n(SIZE)} ${member(n(SIZE))}`,
      `LINSERT K BEFORE ${member(n(SIZE))} x`,
      `LREM K 0 ${member(n(SIZE))}`,
      `LTRIM K ${n(SIZE)} ${n(3 * SIZE)}`,
    ],
  },
  stream: {
    fill: () => [
      ...times(SIZE, (i) => `XADD K ${i + 1}-0 f ${i}`),
      'XGROUP CREATE K g 0',
      ...times(3, (i) => `XREADGROUP GROUP g c${i} COUNT ${[600, 10, 300][i]} STREAMS K >`),
      'XNACK K g FAIL IDS 3 9-0 2-0 700-0',
    ],
    edits: (n) => [
      'XADD K * f v',
      `XDEL K ${n(SIZE)}-0`,
      `XTRIM K MINID ${n(SIZE)}`,
      `XACK K g ${n(SIZE)}-0`,
      `XCLAIM K g c${n(5)} 0 ${n(SIZE)}-0`,
      `XNACK K g FAIL IDS 1 ${n(SIZE)}-0`,
      `XREADGROUP GROUP g c${n(5)} COUNT 20 STREAMS K ${n(2) ? '>' : 0}`,
      `XGROUP DELCONSUMER K g c${n(9)}`,
      `XGROUP DESTROY K ${n(5) ? 'none' : 'g'}`,
    ],
  },
  string: {
    fill: (random) => [`SET K ${random.below(2) ? 'abc'.repeat(70_000) : noise(10_000, random).repeat(21)}`],
    edits: (n) => [
      `SETRANGE K ${n(210_000)} x`,
      `SETBIT K ${n(1_000_000)} 1`,
      `APPEND K ${'x'.repeat(1 + n(70_000))}`,
      `BITFIELD K INCRBY u8 ${n(1_600_000)} 1 INCRBY u8 ${n(1_600_000)} 1`,
      `SET K ${'s'.repeat(100_000 + n(120_000))}`,
    ],
  },
  array: {
    fill: () => ['CONFIG SET array-slice-size 256', `ARINSERT K ${members(0, SIZE)}`, 'ARSET K 99999999999 far'],
    edits: (n) => [
      `ARSET K ${n(2 * SIZE)} ${members(0, 1 + n(300))}`,
      `ARDEL K ${n(SIZE)}`,
      `ARDELRANGE K ${n(SIZE)} ${n(SIZE)}`,
      `ARRING K ${SIZE - n(100)} x`,
      `ARSEEK K ${n(SIZE)}`,
    ],
  },
  'Bloom filter': {
    fill: () => ['BF.RESERVE K 0.001 100000', `BF.MADD K ${members(0, 50)}`],
    edits: (n) => [`BF.ADD K ${n(SIZE)}`],
  },
};

const KEY_EDITS = [
  'DEL K',
  'SET K tiny',
  'PEXPIRE K 20',
  'RENAME K K',
  'COPY K K REPLACE',
  'MOVE K 1',
  'SELECT 1',
  'SELECT 0',
  'SWAPDB 0 1',
  'FLUSHDB',
  'DUMP K',
];

/** Loading may order a table and cut a list into blocks differently, so their elements are spelled out. */
function contentOf(value) {
  if (!['hash', 'set', 'list'].includes(value.type)) return dumpValue(value).toString('latin1');
  const parts = [];
  value.forEach((...part) => {
    parts.push(part.join());
  });
  return (value.type === 'list' ? parts : parts.sort()).join();
}

function entriesOf(store) {
  const entries = {};
  const add = (db, { key, deadline, value }) => {
    entries[`${db} ${key} ${deadline}`] = contentOf(value);
  };
  encodeAll(store, { add, end: () => undefined });
  return entries;
}

async function drivenServer() {
  const { engine, advance } = await observedServer();
  const client = engine.internalClient('embedded');
  const send = (words) => {
    engine.dispatcher.dispatch(client, words);
    const reply = client.reply.take();
    return reply.toString('latin1', 0, 100);
  };
  return { engine, advance, send, run: (line) => send(line.split(' ').map(Slice.from)) };
}

const FORMS = {
  RDB: {
    encoder: (engine, emit) => engine.service(Durability).encoder(emit),
    load(bytes) {
      const store = testStore();
      const loader = new RdbLoader(store);
      loader.feed(bytes);
      loader.end().install();
      return store;
    },
  },
  commands: {
    encoder: (_, emit) => new CommandEncoder([], [], emit),
    async load(bytes) {
      const { engine, send } = await drivenServer();
      engine.store.expiry = 'ignore';
      const returnReply = (words) => expect(send(words.map(Slice.of))).toMatch(/^[+:]/);
      new Parser({ returnBuffers: true, returnReply, returnError: expect.unreachable }).execute(bytes);
      return engine.store;
    },
  },
};

function fillKey({ run }, kind, key, random) {
  for (const line of KINDS[kind].fill(random)) expect(run(line.replace(' K', ` ${key}`))).not.toMatch(/^-/);
}

describe.each(Object.keys(FORMS))('as %s', (form) => {
  test.each(Object.keys(KINDS))('a large %s is saved as it was, whatever is done to it meanwhile', async (kind) => {
    const server = await drivenServer();
    const { engine, advance, run } = server;
    const { store } = engine;
    const random = new Random(7);
    const n = (limit) => random.below(limit);
    const pick = (choices) => choices[n(choices.length)];
    for (let round = 0; round < 8; round++) {
      // Every other round saves what the one before has left, so it meets values that were frozen before.
      if (round % 2 === 0) {
        run('FLUSHALL');
        for (const key of ['k0', 'k1']) fillKey(server, kind, key, random);
        for (let i = 0; i < 9; i++) run(`SET small${i} ${round}`);
      }
      const expected = entriesOf(store);
      const chunks = [];
      const encoder = FORMS[form].encoder(engine, (chunk) => chunks.push(chunk));
      const snapshot = new Snapshot(store, (db, stored) => encoder.add(db, stored, true));
      for (let edits = 0; edits < 30 && !snapshot.advance(n(3)); edits++) {
        const line = round >= 4 && n(3) === 0 ? pick(KEY_EDITS) : pick(KINDS[kind].edits(n));
        run(line.replace(/\bK\b/g, () => `k${n(2)}`));
        run(`INCR small${n(9)}`);
        advance(3);
        engine.service(Housekeeping).work(Infinity);
      }
      snapshot.advance(Infinity);
      encoder.end();
      expect(entriesOf(await FORMS[form].load(Buffer.concat(chunks)))).toEqual(expected);
    }
    run('FLUSHALL');
    expect(liveBytes(store)).toBeLessThan(1000);
  });
});

test.each(Object.keys(KINDS))('deleting a large %s leaves its encoding to the steps that follow', async (kind) => {
  const server = await drivenServer();
  const { store } = server.engine;
  fillKey(server, kind, 'big', new Random(1));
  const expected = entriesOf(store);
  const chunks = [];
  const encoder = FORMS.RDB.encoder(server.engine, (chunk) => chunks.push(chunk));
  const snapshot = new Snapshot(store, (db, stored) => encoder.add(db, stored, true));
  server.run('DEL big');
  expect(Buffer.concat(chunks).length).toBeLessThan(300);
  let steps = 0;
  while (!snapshot.advance(1)) steps++;
  encoder.end();
  expect(steps).toBeGreaterThan(3);
  expect(entriesOf(FORMS.RDB.load(Buffer.concat(chunks)))).toEqual(expected);
  expect(liveBytes(store)).toBeLessThan(1000);
});

test.each(['is cancelled', 'fails'])(
  'a save that %s with large values half written does not spoil the next',
  async (how) => {
    const server = await drivenServer();
    const { engine, run } = server;
    const snapshots = engine.service(Snapshots);
    const random = new Random(1);
    const kinds = Object.keys(KINDS);
    kinds.forEach((kind, i) => {
      fillKey(server, kind, `k${i}`, random);
    });
    const failures = [];
    const emit = (chunk) => {
      if (how === 'fails' && chunk.length > 1000) throw new Error('no room');
    };
    const first = { begin: () => FORMS.RDB.encoder(engine, emit), fail: (error) => failures.push(error.message) };
    snapshots.enqueue(first);
    for (const i of kinds.keys()) run(`PEXPIRE k${i} 99999`);
    if (how === 'is cancelled') snapshots.cancel(first);
    const chunks = [];
    await new Promise((end, fail) => {
      snapshots.enqueue({ begin: () => FORMS.RDB.encoder(engine, (chunk) => chunks.push(chunk)), end, fail });
    });
    expect(failures).toEqual(how === 'fails' ? ['no room'] : []);
    expect(entriesOf(FORMS.RDB.load(Buffer.concat(chunks)))).toEqual(entriesOf(engine.store));
  },
);
