import { expect, test } from 'vitest';
import { observedServer, START } from '../../support/observed-server.ts';

test.each([
  ['SET k v EX 10 XX', [`SET k v PXAT ${START + 10_000}`]],
  ['PSETEX k 10 v', [`SET k v PXAT ${START + 10}`]],
  ['SET k v GET KEEPTTL', ['SET k v KEEPTTL']],
  ['SET k GET IFNE GET GET', ['SET k GET IFNE GET']],
  ['SET k v EXAT 1', ['DEL k']],
  ['SET k v NX', []],
  ['MSETEX 2 k v j w PX 10', [`MSETEX 2 k v j w PXAT ${START + 10}`]],
  ['GETEX k EX 10', [`PEXPIREAT k ${START + 10_000}`]],
  ['GETEX k PERSIST', []],
  ['GETDEL k', ['DEL k']],
  ['DELEX k IFEQ 1', ['DEL k']],
  ['INCRBYFLOAT k 0.1', ['SET k 1.1 KEEPTTL']],
  ['INCREX k PX 10', [`SET k 2 PXAT ${START + 10}`]],
  ['INCREX k UBOUND 1', []],
  ['SETBIT k 7 1', []],
])('%s is logged in a form that replays the same', async (line, expected) => {
  const { run, log } = await observedServer();
  await run('SET k 1');
  await run(line);
  expect(log.slice(1)).toEqual(expected);
});

test('PFCOUNT is propagated only when it fills its cache', async () => {
  const { run, log } = await observedServer();
  for (const line of ['PFADD h a', 'PFCOUNT h', 'PFCOUNT h', 'PFADD h a']) await run(line);
  expect(log).toEqual(['PFADD h a', 'PFCOUNT h']);
});
