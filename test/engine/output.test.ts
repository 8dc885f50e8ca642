import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { testServer } from '../support/server.ts';

/** Counts the turns that a flush waits, while a connection arrives in each of the first few. */
async function turnsUntilFlush({ engine: { output } }, arrivals) {
  let isFlushed = false;
  output.beforeFlush.on(() => {
    isFlushed = true;
  });
  output.schedule();
  let turns = 0;
  for (; !isFlushed; turns++) {
    if (turns < arrivals) output.noteArrival();
    await setImmediate();
  }
  return turns;
}

test('replies wait while connections keep arriving, but not without end', async () => {
  const server = await testServer();
  expect(await turnsUntilFlush(server, 0)).toBe(1);
  expect(await turnsUntilFlush(server, 20)).toBe(21);
  expect(await turnsUntilFlush(server, 5000)).toBe(1001);
  expect(await turnsUntilFlush(server, 20)).toBe(21);
});
