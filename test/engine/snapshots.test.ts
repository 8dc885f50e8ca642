import { expect, test } from 'vitest';
import { Snapshots } from '../../src/engine/snapshots.ts';
import { observedServer } from '../support/observed-server.ts';

const NO_ROOM = new RangeError('no room');

function jobWith(encoder) {
  const job = { hasBackpressure: false, begin: () => ({ add() {}, end() {}, ...encoder }) };
  const outcome = new Promise((resolve) => Object.assign(job, { end: () => resolve('whole'), fail: resolve }));
  return { job, outcome };
}

test.each([
  ['add', 'GET k'],
  ['add', 'SET k changed'],
  ['end', 'GET k'],
])('an encoder whose %s throws beside %s fails its job, and nothing else', async (method, command) => {
  const { engine, run } = await observedServer();
  await run('SET k v');
  const broken = jobWith({
    [method]() {
      throw NO_ROOM;
    },
  });
  const next = jobWith({});
  for (const { job } of [broken, next]) engine.service(Snapshots).enqueue(job);
  await run(command);
  expect([await broken.outcome, await next.outcome]).toEqual([NO_ROOM, 'whole']);
});
