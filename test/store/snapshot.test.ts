import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Housekeeping } from '../../src/engine/housekeeping.ts';
import { Durability } from '../../src/engine/ports/durability.ts';
import { encodeAll } from '../../src/rdb/encoder.ts';
import { RdbLoader } from '../../src/rdb/loader.ts';
import { dumpValue } from '../../src/rdb/values.ts';
import { Snapshot } from '../../src/store/snapshot.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { observedServer } from '../support/observed-server.ts';
import { liveBytes, testStore } from '../support/store.ts';

const COMMANDS = [
  'SET K N',
  'SET K N PX N',
  'APPEND K N',
  'SETRANGE K N x',
  'INCR K',
  'DEL K',
  'PEXPIRE K N',
  'PERSIST K',
  'RENAME K K',
  'COPY K K REPLACE',
  'MOVE K D',
  'RPUSH K N N',
  'LPOP K',
  'LMOVE K K LEFT RIGHT',
  'SADD K N',
  'SPOP K',
  'HSET K f N g N',
  'HPEXPIRE K N FIELDS 1 f',
  'ZADD K N N',
  'XADD K * f N',
  'XGROUP CREATE K g 0 MKSTREAM',
  'XREADGROUP GROUP g c STREAMS K >',
  'PFADD K N',
  'SELECT D',
  'SWAPDB D D',
];

const RANGES = { K: 24, N: 40, D: 3 };
const command = fc
  .tuple(fc.constantFrom(...COMMANDS), fc.array(fc.nat(), { minLength: 3, maxLength: 3 }))
  .map(([template, [...numbers]]) => template.replace(/\b[KND]\b/g, (kind) => numbers.pop() % RANGES[kind]));

const step = fc.oneof(
  { weight: 30, arbitrary: command },
  { weight: 1, arbitrary: fc.constantFrom('FLUSHDB', 'FLUSHALL') },
  { weight: 6, arbitrary: fc.constantFrom('walk', 'walk', 'wait', 'expire') },
);

/** A hash that has lost its last deadline is loaded in another encoding, so its fields are spelled out. */
function describe(value) {
  if (value.type !== 'hash') return Slice.of(dumpValue(value));
  const fields = [];
  value.forEach((...field) => {
    fields.push(field);
  });
  return fields.join(' ');
}

/** Every entry as it is stored, also one that is past its deadline. */
function entriesOf(store) {
  const entries = [];
  const add = (db, { key, deadline, value }) => entries.push(`${db} ${key} ${deadline} ${describe(value)}`);
  encodeAll(store, { add, end: () => entries.sort() });
  return entries;
}

test('a snapshot holds the data of its first instant, through writes, expiry, flushes and swaps', async () => {
  const { engine, advance } = await observedServer();
  const { store } = engine;
  const client = engine.internalClient('embedded');
  const take = (each) => {
    if (each === 'walk') store.snapshot?.advance(2);
    else if (each === 'wait') advance(15);
    else if (each === 'expire') engine.service(Housekeeping).work(Infinity);
    else engine.dispatcher.dispatch(client, each.split(' ').map(Slice.from));
    client.reply.length = 0;
  };
  const steps = fc.array(step, { size: 'medium' });
  fc.assert(
    fc.property(fc.array(command, { minLength: 60, maxLength: 100 }), steps, steps, (before, ...rounds) => {
      before.forEach(take);
      for (const during of rounds) {
        const expected = entriesOf(store);
        const copy = testStore();
        const loader = new RdbLoader(copy);
        const encoder = engine.service(Durability).encoder((chunk) => loader.feed(chunk));
        const snapshot = new Snapshot(store, (db, stored) => encoder.add(db, stored));
        during.forEach(take);
        snapshot.advance(Infinity);
        encoder.end();
        loader.end().install();
        expect(entriesOf(copy)).toEqual(expected);
      }
      take('FLUSHALL');
      expect(liveBytes(store)).toBeLessThan(1000);
    }),
    { numRuns: 100 },
  );
});
