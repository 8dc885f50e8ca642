import { expect, test } from 'vitest';
import { folderWith } from '../../support/files.ts';
import { observedServer } from '../../support/observed-server.ts';

test('RESETSTAT zeroes the counters', async () => {
  const { run, engine } = await observedServer();
  await run('GET missing');
  await expect(run('GET')).rejects.toThrow();
  await run('CONFIG RESETSTAT');
  expect([engine.stats.commands, engine.stats.errorReplies]).toEqual([1, 0]);
  expect(await run('INFO stats')).toContain('keyspace_misses:0\r\n');
});

test('dir can be set once protected settings are opened', async () => {
  const dir = folderWith();
  const { run } = await observedServer({ 'enable-protected-configs': 'local' });
  await run(`CONFIG SET dir ${dir}`);
  expect(await run('CONFIG GET dir')).toEqual(['dir', dir]);
  await expect(run('CONFIG SET dir missing')).rejects.toThrow("argument 'dir') - No such file or directory");
});

test('event classes that CONFIG GET hides behind A stay in force', async () => {
  const { run, engine } = await observedServer({ 'notify-keyspace-events': 'EnA' });
  expect(await run('CONFIG GET notify-keyspace-events')).toEqual(['notify-keyspace-events', 'AE']);
  expect(engine.settings['notify-keyspace-events']).toBe('AnE');
});
