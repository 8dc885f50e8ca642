// The gate's promises, checked over every command family at once with the reference generators.
import { expect, it } from 'vitest';
import { Config } from '../../src/config/config.ts';
import { NO_TRANSPORT } from '../../src/engine/client.ts';
import { Housekeeping } from '../../src/engine/housekeeping.ts';
import { persistence } from '../../src/features/persistence/index.ts';
import { Server } from '../../src/server.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { Random } from '../../src/util/random.ts';
import { Draw } from '../reference/draw.ts';
import { drawCommand, loadFamilies } from '../reference/sequences.ts';
import { parseFrame, showCommand } from '../support/resp.ts';
import { liveBytes } from '../support/store.ts';

const RUNS = 60;
const START = Date.UTC(2030, 0, 1);
const families = (await loadFamilies()).filter(({ solo }) => !solo);

/** What the generators leave out because Redis's own result is random, or depends on time. */
const unrepeatable = {
  commands: [
    'SPOP {key} [{small}]',
    'SET {key} {value} PX (5|50)',
    'PEXPIRE {key} (5|50)',
    'HPEXPIRE {key} (5|50) FIELDS 1 {member}',
    'XADD {key} [MAXLEN ~ 2] * {member} {value}',
    (draw) => [
      'EVAL',
      "redis.call('SPOP', KEYS[1]) redis.call('SET', KEYS[2], redis.call('TIME')[2])",
      2,
      draw.from('key'),
      draw.from('key'),
    ],
  ],
};

const CONTENTS = {
  string: (run, key) => run('GET', key).raw,
  list: (run, key) => run('LRANGE', key, 0, -1).raw,
  set: (run, key) => texts(run('SMEMBERS', key)).sort(),
  hash: (run, key) =>
    texts(run('HKEYS', key))
      .sort()
      .map((field) => field + run('HGET', key, field).raw + run('HPEXPIRETIME', key, 'FIELDS', 1, field).raw),
  zset: (run, key) => run('ZRANGE', key, 0, -1, 'WITHSCORES').raw,
  stream: (run, key) => run('XRANGE', key, '-', '+').raw,
};

const dumpOf = (run, key) => run('DUMP', key).raw;
const texts = ({ items }) => items.map(({ text }) => text);

function engineWith(config, seed) {
  const { engine } = new Server(new Config({ ...config, 'proto-max-bulk-len': '1mb' }), { random: new Random(seed) });
  // The server is never started, and WAITAOF asks the disk how far it has come.
  persistence.attach(engine);
  engine.clock.freeze();
  engine.clock.set(START);
  const problems = [];
  engine.log.sink = (_level, message) => problems.push(message);
  const runner = (origin) => {
    const client = engine.connect(origin, NO_TRANSPORT);
    return (...words) => {
      engine.dispatcher.dispatch(client, words.map(Slice.from));
      engine.blocking.unblock(client);
      return parseFrame(client.reply.take().toString('latin1'));
    };
  };
  return { engine, runner, problems };
}

function contents({ engine, runner }) {
  const run = runner('embedded');
  return engine.store.databases.map(({ id }) => {
    run('SELECT', id);
    return texts(run('KEYS', '*'))
      .sort()
      .map((key) => [key, run('PEXPIRETIME', key).raw, (CONTENTS[run('TYPE', key).text] ?? dumpOf)(run, key)]);
  });
}

/** Runs random commands as time passes, and gives the server with the log that it wrote. */
function history(seed) {
  const draw = new Draw(seed);
  const chosen = [unrepeatable, ...(seed % 2 ? families : [draw.pick(families), draw.pick(families)])];
  const config = Object.assign({}, ...chosen.map(({ configs = [] }) => draw.pick([{}, ...configs])));
  const server = engineWith(config, seed);
  const { engine } = server;
  const log = [];
  engine.propagation.toAof.on((db, argv) => log.push(...(db < 0 ? [] : [['SELECT', db]]), argv.map(String)));
  const run = server.runner('embedded');
  const sent = Array.from({ length: 150 }, () => drawCommand(draw, chosen));
  for (const words of sent) {
    run(...words);
    engine.clock.set(engine.clock.now() + draw.between(0, 4));
    if (draw.chance(0.05)) engine.service(Housekeeping).work(Infinity);
  }
  engine.service(Housekeeping).work(Infinity);
  return {
    ...server,
    config,
    log,
    script: `seed ${seed}:\n${sent.map((words) => showCommand(words).slice(0, 200)).join('\n')}`,
  };
}

it('logs enough to rebuild the same data later, under another seed', () => {
  for (let seed = 0; seed < RUNS; seed++) {
    const original = history(seed);
    const copy = engineWith(original.config, seed + 1);
    copy.engine.clock.set(original.engine.clock.now());
    copy.engine.store.expiry = 'ignore';
    const replay = copy.runner('aof');
    for (const words of original.log) replay(...words);
    copy.engine.store.expiry = 'remove';
    expect(contents(copy), original.script).toEqual(contents(original));
  }
});

it('meets no bug on the way, and holds no byte after FLUSHALL', () => {
  for (let seed = RUNS; seed < 2 * RUNS; seed++) {
    const { engine, runner, problems, script } = history(seed);
    const run = runner('embedded');
    for (const words of [['FLUSHALL'], ['SCRIPT', 'FLUSH'], ['FUNCTION', 'FLUSH']]) run(...words);
    for (const client of engine.clients.values()) engine.closeClient(client);
    expect([problems, liveBytes(engine.store)], script).toEqual([[], 0]);
  }
});
