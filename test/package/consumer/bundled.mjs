// A program for bundlers. It uses the core, several chunks, and each of the package's dependencies.
import assert from 'node:assert/strict';
import { startSentinel, startServer } from 'resplica';

async function main() {
  const [server, group] = await Promise.all([startServer(), startSentinel({ replicas: 1 })]);
  assert.equal(await server.call('EVAL', "return redis.call('XADD', KEYS[1], '1-1', 'a', 'b')", 1, 'stream'), '1-1');
  assert.equal(await server.call('BF.ADD', 'filter', 'a'), 1);
  if (process.argv.includes('--migrate')) {
    assert.equal(await server.call('MIGRATE', group.primary.host, group.primary.port, 'stream', 0, 60_000), 'OK');
  }
  await Promise.all([server.close(), group.close()]);
  console.log('served');
}

main();
