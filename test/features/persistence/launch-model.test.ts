// Random launches, stops and meddling with files, against a model: a count of the acknowledged writes for each
// dbfilename. WALKS=200 makes this the long run.
import { expect, test } from 'vitest';
import { Random } from '../../../src/util/random.ts';
import { filesIn, testFolder } from '../../support/disk.ts';
import { copyOf, empty, LAUNCHES, launch, pathsIn, replaceByCopy, touch } from './launches.ts';

const FIRST_SEED = Number(process.env.TEST_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.WALKS ?? 4) }, (_, i) => FIRST_SEED + i);
const STARTS = 25;
const CHORES = ['SAVE', 'BGSAVE', 'BGREWRITEAOF', 'CONFIG SET appendonly yes', 'CONFIG SET appendonly no', 'FLUSHALL'];

test.each(SEEDS)('every start has every acknowledged write (seed %i)', { timeout: 120_000 }, async (seed) => {
  const random = new Random(seed);
  const pick = (choices) => choices[random.below(choices.length)];
  const counts = { 'dump.rdb': 0, 'test.rdb': 0 };
  const steps = [];
  let dir = testFolder();
  for (let start = 0; start < STARTS; start++) {
    const [how, dbfilename] = [pick(Object.keys(LAUNCHES)), pick(Object.keys(counts))];
    steps.push(`${how} as ${dbfilename}`);
    const server = await launch(dir, how, { dbfilename, 'aof-use-rdb-preamble': pick(['yes', 'yes', 'no']) });
    expect(Number(await server.run('GET n')), steps.join('; ')).toBe(counts[dbfilename]);

    for (let left = random.below(6); left > 0; left--) {
      const command = random.below(2) ? 'INCR n' : pick(CHORES);
      steps.push(command);
      const reply = await server.run(command).catch((error) => expect(error.message).toMatch(/in progress|is active/));
      if (command === 'INCR n') counts[dbfilename] = reply;
      if (command === 'FLUSHALL') counts[dbfilename] = 0;
      if (command.endsWith('yes') || random.below(2)) await server.idle();
    }

    const end = server.info().aof_enabled ? pick(['kill', 'shutDown']) : 'shutDown';
    if (end === 'shutDown' && random.below(6) === 0) {
      steps.push('delete the files');
      await server.idle();
      empty(dir);
      for (const name of Object.keys(counts)) if (name !== dbfilename) counts[name] = 0;
    }
    steps.push(end);
    await server[end]();

    for (const path of pathsIn(dir)) {
      if (random.below(3) === 0) replaceByCopy(path);
      if (random.below(3) === 0) touch(path, random.below(4e9));
    }
    if (random.below(5) === 0) dir = copyOf(dir);
  }
  expect(Object.keys(filesIn(dir)).join(), steps.join('; ')).not.toContain('set-aside');
});
