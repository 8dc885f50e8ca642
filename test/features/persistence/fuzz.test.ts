// Damaged input must be refused, or else give data that works. FUZZ_SECONDS runs each test for that long.
import { expect, test } from 'vitest';
import { Durability } from '../../../src/engine/ports/durability.ts';
import { Network } from '../../../src/features/net/index.ts';
import { Damage } from '../../../src/features/persistence/damage.ts';
import { Replay } from '../../../src/features/persistence/replay.ts';
import { RdbError } from '../../../src/rdb/format.ts';
import { RdbLoader } from '../../../src/rdb/loader.ts';
import { PendingInput } from '../../../src/rdb/pending-input.ts';
import { dumpValue } from '../../../src/rdb/values.ts';
import { ownedSlices, Slice } from '../../../src/util/bytes/slice.ts';
import { Random } from '../../../src/util/random.ts';
import { commonData, fieldDeadlineData, fill, streamAdditions } from '../../support/datasets.ts';
import { observedServer } from '../../support/observed-server.ts';
import { encodeRequest } from '../../support/resp.ts';
import { liveBytes } from '../../support/store.ts';

const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const TIMEOUT = { timeout: 60_000 + SECONDS * 1000 };
const LOW_LIMITS = { 'hash-max-listpack-entries': 19, 'set-max-listpack-entries': 19, 'zset-max-listpack-entries': 19 };
const COMMANDS = [...fieldDeadlineData(20), ...streamAdditions(), ['BF.ADD', 'bloom', 'x'], ...commonData(20)].filter(
  ([name, key]) => name !== 'FUNCTION' && key !== 'list:long-elements',
);
const TELLING_BYTES = [0, 1, 0x3f, 0x40, 0x7f, 0x80, 0x81, 0xc0, 0xc3, 0xf0, 0xf4, 0xfe, 0xff, 0x39, 0x2a, 0x24];
/** Payloads in the encodings that are only read: a zipmap, ziplists as three types, and scores as text. */
const ZIPLIST = '19 19000000 13000000 0400 00026162 04f3 02fe80 03f0ffff7f ff';
const OLD_VALUES = [
  '09 0d 02 01610102620000 01630000 ff',
  `0a ${ZIPLIST}`,
  `0c ${ZIPLIST}`,
  `0d ${ZIPLIST}`,
  `0e 01 ${ZIPLIST}`,
  '03 02 0161 03312e35 0162 fe',
];
const EXERCISES = [
  'LRANGE k 0 -1;LINSERT k BEFORE 0 x;RPOP k 3',
  'SMEMBERS k;SADD k 5 x;SPOP k 2',
  'HGETALL k;HSET k a 1;HPERSIST k FIELDS 1 c;HDEL k b',
  'ZRANGE k 0 -1 REV;ZADD k 1 x;ZPOPMIN k 2',
  'XINFO STREAM k FULL;XREVRANGE k + -;XAUTOCLAIM k readers c 0 0;XTRIM k MAXLEN 2;XADD k * f v',
  'BF.ADD k y;DUMP k;DEL k',
].flatMap((lines) => lines.split(';').map((line) => line.split(' ')));

function damaged(original, random) {
  let bytes = Buffer.from(original);
  for (let edits = 1 + random.below(3); edits > 0; edits--) {
    const at = random.below(bytes.length);
    const kind = random.below(8);
    if (kind < 3) bytes[at] ^= 1 << random.below(8);
    else if (kind < 6)
      bytes.fill(
        TELLING_BYTES[random.below(TELLING_BYTES.length)],
        at,
        Math.min(at + 1 + (kind === 5) * 7, bytes.length),
      );
    else if (kind === 6) bytes = Buffer.concat([bytes.subarray(0, at + 1), bytes.subarray(random.below(bytes.length))]);
    else bytes = bytes.subarray(0, at + 1);
  }
  return bytes;
}

/** Runs `attempt` on a server that must log no internal error, and must end up holding no memory. */
async function fuzz(quickRuns, prepare) {
  const { engine, log, events } = await observedServer({ ...LOW_LIMITS, rdbchecksum: 'no', rdbcompression: 'no' });
  const bugs = [];
  engine.log.sink = (_, message) => message.includes(' failed: ') && bugs.push(message);
  const client = engine.internalClient('embedded');
  const run = (...words) => {
    engine.dispatcher.dispatch(client, ownedSlices(words));
    return client.reply.take().toString('latin1');
  };
  await fill(engine.service(Network), COMMANDS);
  const random = new Random(Number(process.env.TEST_SEED ?? 1));
  const attempt = prepare(engine, run, random);
  const stopAt = Date.now() + SECONDS * 1000;
  let runs = 0;
  for (; runs < quickRuns || Date.now() < stopAt; runs++) {
    attempt();
    run('FLUSHALL');
    log.length = events.length = 0;
    if (bugs.length > 0 || liveBytes(engine.store) > 1000) break;
  }
  expect(bugs).toEqual([]);
  expect(liveBytes(engine.store)).toBeLessThan(1000);
  if (SECONDS > 0) console.log(`${runs} inputs`);
}

function inPieces(bytes, random, sink) {
  const size = 1 + random.below(bytes.length);
  for (let at = 0; at < bytes.length; at += size) sink.feed(bytes.subarray(at, at + size));
  return sink.end();
}

test('a damaged RESTORE payload is refused, or gives a value that works', TIMEOUT, () =>
  fuzz(2000, (engine, run, random) => {
    const bodies = OLD_VALUES.map((text) => Buffer.from(text.replaceAll(' ', ''), 'hex'));
    engine.store.databases[0].forEach(({ value, type, key }) => {
      if (type === 'string' && String(key) !== 'repetitive') return;
      for (const compresses of [false, true]) bodies.push(dumpValue(value, compresses).subarray(0, -10));
    });
    engine.service(Durability).verifiesPayloads = false;
    return () => {
      const payload = Buffer.concat([damaged(bodies[random.below(bodies.length)], random), Buffer.alloc(10)]);
      const reply = run('RESTORE', 'k', 0, Slice.of(payload));
      if (reply === '+OK\r\n') for (const words of EXERCISES) run(...words);
      else expect(reply).toBe('-ERR Bad data format\r\n');
    };
  }),
);

test('a damaged RDB file is refused with an offset, or gives data that can be saved and loaded', TIMEOUT, () =>
  fuzz(150, (engine, _, random) => {
    const durability = engine.service(Durability);
    const file = Buffer.concat(durability.encodeNow());
    return () => {
      try {
        inPieces(damaged(file, random), random, new RdbLoader(engine.store, { totalBytes: file.length })).install();
      } catch (error) {
        if (!(error instanceof RdbError)) throw error;
        expect(error.offset).toBeGreaterThanOrEqual(0);
      }
      durability.disk.reload();
    };
  }),
);

test('a damaged AOF is refused with an offset, or replays', TIMEOUT, () =>
  fuzz(100, (engine, _, random) => {
    const file = Buffer.from([['MULTI'], ['INCR', 'n'], ['EXEC'], ...COMMANDS].map(encodeRequest).join(''), 'latin1');
    return () => {
      const bytes = damaged(file, random);
      try {
        expect(inPieces(bytes, random, new Replay(engine, new PendingInput()))).toBeLessThanOrEqual(bytes.length);
      } catch (error) {
        if (!(error instanceof Damage)) throw error;
        expect(error.offset).toBeLessThan(bytes.length);
      }
    };
  }),
);
