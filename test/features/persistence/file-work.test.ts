import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test } from 'vitest';
import { startIn, testFolder } from '../../support/disk.ts';

/** Makes a function of `node:fs` slow, and resolves with the descriptor of its first call. */
function slowDown(name) {
  const original = fs[name];
  onTestFinished(() => {
    fs[name] = original;
    syncBuiltinESMExports();
  });
  return new Promise((resolve) => {
    fs[name] = (fd, done) => {
      resolve(fd);
      setTimeout(() => original(fd, done), 100);
    };
    syncBuiltinESMExports();
  });
}

test.each([
  ['the AOF', { appendonly: 'yes' }, 'SET k v', 'fdatasync'],
  ['a dump', {}, 'BGSAVE', 'fsync'],
])('a stop waits until %s, which another thread is syncing, is closed', async (_, directives, command, name) => {
  const server = await startIn(testFolder(), directives);
  const syncing = slowDown(name);
  await server.run(command);
  const fd = await syncing;
  await server.stop();
  expect(() => fs.fstatSync(fd)).toThrow('EBADF');
});
