import { expect, it } from 'vitest';
import { rawClient, testServer } from '../../support/server.ts';

const idOf = async (client) => Number((await client.call('CLIENT', 'ID')).slice(1));

it('asks for the password, and again after RESET', async () => {
  const client = await rawClient(await testServer({ config: { requirepass: 'secret' } }));
  expect(await client.call('GET', 'k')).toBe('-NOAUTH Authentication required.\r\n');
  expect(await client.call('AUTH', 'guess')).toMatch(/^-WRONGPASS/);
  expect(await client.call('HELLO', 3, 'AUTH', 'default', 'secret')).toMatch(/^%7/);
  expect(await client.call('GET', 'k')).toBe('_\r\n');
  await client.call('RESET');
  expect(await client.call('GET', 'k')).toMatch(/^-NOAUTH/);
});

it('skips one reply, or all until told otherwise', async () => {
  const client = await rawClient(await testServer());
  client.write(
    'CLIENT REPLY SKIP\r\nINCR n\r\nINCR n\r\nCLIENT REPLY OFF\r\nINCR n\r\nNOPE\r\nCLIENT REPLY ON\r\nINCR n\r\n',
  );
  expect([await client.read(), await client.read(), await client.read()]).toEqual([':2\r\n', '+OK\r\n', ':4\r\n']);
});

it('answers QUIT, and runs nothing sent after it', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  client.write('QUIT\r\nSET k v\r\n');
  expect(await client.read()).toBe('+OK\r\n');
  await client.closed;
  expect(await server.call('GET', 'k')).toBeNull();
});

it('lists a client by its state, and kills it by its id', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  const id = await idOf(client);
  for (const line of ['CLIENT SETNAME app', 'SELECT 2', 'WATCH k', 'MULTI', 'PING'])
    await client.call(...line.split(' '));
  expect(await server.call('CLIENT', 'LIST', 'ID', id)).toMatch(/name=app .* flags=x db=2 .* multi=1 watch=1 /);
  expect(await server.call('CLIENT', 'KILL', 'ID', id)).toBe(1);
  await client.closed;
});

it('wakes a blocked client with an error', async () => {
  const server = await testServer();
  const client = await rawClient(server);
  const id = await idOf(client);
  client.send('BLPOP', 'q', 0);
  await expect.poll(() => server.call('CLIENT', 'UNBLOCK', id, 'ERROR')).toBe(1);
  expect(await client.read()).toBe('-UNBLOCKED client unblocked via CLIENT UNBLOCK\r\n');
});
