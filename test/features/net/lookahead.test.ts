import { expect, test } from 'vitest';
import { encodeRequest } from '../../support/resp.ts';
import { networkedServer } from './support.ts';

test('a long pipeline over a large database sees its own writes, up to a malformed request', async () => {
  const { dial, run } = await networkedServer();
  await run(`MSET ${Array.from({ length: 10_000 }, (_, i) => `k${i} ${i}`).join(' ')}`);
  const client = await dial();
  const numbers = Array.from({ length: 50 }, (_, i) => i * 7);
  const requests = numbers.flatMap((i) => [['INCR', `k${i}`], ['DEL', `k${i}`], ['PING'], ['INCR', `k${i}`]]);
  client.write(`${requests.map(encodeRequest).join('')}*1\r\n$-1\r\nFLUSHALL\r\n`);
  await client.closed;
  expect(client.frames.map(({ raw }) => raw)).toEqual([
    ...numbers.flatMap((i) => [`:${i + 1}\r\n`, ':1\r\n', '+PONG\r\n', ':1\r\n']),
    '-ERR Protocol error: invalid bulk length\r\n',
  ]);
  expect(await run('DBSIZE')).toBe(10_000);
});
