import { expect, test } from 'vitest';
import { rawClient, testServer } from '../../support/server.ts';

const DECLARED = '#!lua\nreturn 1';
const WRITER = "return redis.call('SET', 'k', 1)";

/** The reply of EXEC, when the transaction first changes the server and then runs the script. */
async function afterQueued(change, script, config = {}) {
  const client = await rawClient(await testServer({ config }));
  await client.call('MULTI');
  await client.call(...change);
  await client.call(...script, 0);
  return client.call('EXEC');
}

test.each([
  ['EVAL', DECLARED, '-NOREPLICAS'],
  ['EVAL', WRITER, '-NOREPLICAS'],
  ['EVAL_RO', DECLARED, '-ERR Can not execute a script with write flag using *_ro command.'],
])('a queued %s of %j is judged by the replicas there are when it runs', async (name, script, error) => {
  expect(await afterQueued(['CONFIG', 'SET', 'min-replicas-to-write', 1], [name, script])).toContain(error);
});

test.each([
  ['EVAL_RO', DECLARED, 'yes', '-READONLY Can not run script with write flag on readonly replica'],
  ['EVAL', WRITER, 'yes', "-READONLY You can't write against a read only replica."],
  ['EVAL', DECLARED, 'no', "and 'allow-stale' flag is not set on the script."],
  ['EVAL', '#!lua flags=allow-stale,no-writes\nredis.call("GET", "k")', 'no', 'the command on a stale replica'],
])('a queued %s of %j is refused once the server is a replica', async (name, script, servesStale, error) => {
  const primary = await testServer();
  const config = { 'replica-serve-stale-data': servesStale };
  expect(await afterQueued(['REPLICAOF', '127.0.0.1', primary.port], [name, script], config)).toContain(error);
});
