import { promisify } from 'node:util';
import { RedisStore } from 'connect-redis';
import express from 'express';
import session from 'express-session';
import { expect, test } from 'vitest';
import { nodeRedis, together } from '../support/clients.ts';
import { httpServer } from '../support/http.ts';
import { testServer } from '../support/server.ts';

const HOUR = 3_600_000;

async function startApp(server) {
  const store = new RedisStore({ client: await nodeRedis(server) });
  const app = express()
    .use(session({ store, secret: 'test', resave: false, saveUninitialized: false, cookie: { maxAge: HOUR } }))
    .get('/in/:user', (request, response) => {
      request.session.user = request.params.user;
      response.send('welcome');
    })
    .get('/me', (request, response) => response.send(request.session.user ?? 'nobody'))
    .get('/out', (request, response) => request.session.destroy(() => response.send('goodbye')));
  const { url } = await httpServer(app);
  const visit = async (path, cookie = '') => {
    const response = await fetch(url + path, { headers: { cookie } });
    return { text: await response.text(), cookie: response.headers.get('set-cookie')?.split(';')[0] };
  };
  return { store, visit };
}

test('a session begun on one app instance is known to another, until the user signs out', async () => {
  const server = await testServer();
  const [first, second] = await together(2, () => startApp(server));
  const { cookie } = await first.visit('/in/zoë');
  expect((await second.visit('/me', cookie)).text).toBe('zoë');
  await second.visit('/out', cookie);
  expect((await first.visit('/me', cookie)).text).toBe('nobody');
  expect(await server.call('DBSIZE')).toBe(0);
});

test('each visit keeps a session alive, and an idle one ends', async () => {
  const server = await testServer();
  const { visit } = await startApp(server);
  const { cookie } = await visit('/in/ann');
  const users = [];
  for (const hours of [0.75, 0.75, 1.1]) {
    server.clock.advance(hours * HOUR);
    users.push((await visit('/me', cookie)).text);
  }
  expect(users).toEqual(['ann', 'ann', 'nobody']);
});

test('the store lists and clears its sessions, and no other keys', async () => {
  const server = await testServer();
  const { store, visit } = await startApp(server);
  await server.call('SET', 'other', 'stays');
  const users = [...'abcdef'];
  for (const user of users) await visit(`/in/${user}`);
  expect((await promisify(store.all).call(store)).map(({ user }) => user).sort()).toEqual(users);
  await promisify(store.clear).call(store);
  expect(await server.call('KEYS', '*')).toEqual(['other']);
});
