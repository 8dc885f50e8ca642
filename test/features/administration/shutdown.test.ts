import { expect, it } from 'vitest';
import { rawClient, testServer } from '../../support/server.ts';

it('stops on SHUTDOWN, after the replies before it have left', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  client.write('PING\r\nSHUTDOWN NOSAVE\r\n');
  expect(await client.read()).toBe('+PONG\r\n');
  await client.closed;
  await expect(server.call('PING')).rejects.toThrow('closed');
});
