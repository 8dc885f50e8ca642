import { expect, test } from 'vitest';
import { observedServer } from '../../support/observed-server.ts';

test('GEOADD is propagated as a ZADD of hashes, and only if it changed something', async () => {
  const { run, log } = await observedServer();
  await run('GEOADD g CH 13.361389 38.115556 palermo');
  await run('GEOADD g NX 0 0 palermo');
  expect(log).toEqual(['zadd g CH 3479099956230698 palermo']);
});

test('every key after a STORE counts as written, since the last one is the one used', async () => {
  const { run } = await observedServer();
  expect(await run('COMMAND GETKEYS GEORADIUS g 0 0 1 m STORE decoy STORE real')).toEqual(['g', 'decoy', 'real']);
});
