import { expect, test } from 'vitest';
import { throughCall } from '../../bench/drivers.ts';
import { Trial } from '../../bench/timing.ts';
import { loadWorkloads, openingOf, small, titleOf } from '../../bench/workload.ts';
import { Config } from '../../src/config/config.ts';
import { startServer } from '../../src/index.ts';
import { Server } from '../../src/server.ts';

const GROUPS_WITHOUT_DATA = ['server', 'connection', 'cluster', 'pubsub', 'scripting', 'transactions', 'resplica'];

const files = await loadWorkloads();
const table = new Server(new Config({})).engine.commands;

function commandOf(workload) {
  const [first, second] = openingOf(workload).map((word) => word.toLowerCase());
  return table.named(`${first}|${second}`)?.name ?? first;
}

test('every data command has a small and a large workload, or a reason why not', () => {
  const timed = files.flatMap(({ workloads }) => workloads.map((each) => `${commandOf(each)} ${each.size}`));
  const untimed = files.flatMap((file) => Object.keys(file.untimed ?? {}));
  const wanted = table.all
    .filter(({ group, subcommands }) => !GROUPS_WITHOUT_DATA.includes(group) && subcommands === undefined)
    .filter(({ name }) => !name.endsWith('|help') && !untimed.includes(name))
    .flatMap(({ name }) => [`${name} small`, `${name} large`]);
  expect(wanted.filter((each) => !timed.includes(each))).toEqual([]);
});

test.each(files)('the small workloads of $family get no error reply', async ({ workloads }) => {
  await using server = await startServer();
  for (const workload of workloads.filter(({ size }) => size === 'small')) {
    const replies = Trial.run(throughCall(server), workload, (trial) => trial.tryOnce());
    await expect(replies, titleOf(workload)).resolves.not.toHaveLength(0);
  }
});

test('an error fails a workload even from inside a transaction', async () => {
  await using server = await startServer();
  const workload = small('MULTI', { given: () => ['SET key text'], followedBy: ['INCR key', 'EXEC'] });
  await expect(Trial.run(throughCall(server), workload, (trial) => trial.tryOnce())).rejects.toThrow('errorstat_ERR');
});
