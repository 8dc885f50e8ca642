import { once } from 'node:events';
import { createAdapter, createShardedAdapter } from '@socket.io/redis-adapter';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually, ioredis, nodeRedis, together } from '../support/clients.ts';
import { httpServer } from '../support/http.ts';
import { testServer } from '../support/server.ts';

const PATIENCE = 45_000;

describe.each([
  ['ioredis', ioredis, createAdapter],
  ['node-redis', nodeRedis, createAdapter],
  ['node-redis, sharded', nodeRedis, createShardedAdapter],
])('the Socket.IO adapter on %s', (_, connect, adapterOf) => {
  /** A web server with one browser connected to it, which is in the room of its name. */
  async function startSite(server, name) {
    const [publisher, subscriber] = await together(2, () => connect(server));
    const { http, url } = await httpServer();
    const site = new Server(http, { adapter: adapterOf(publisher, subscriber, { requestsTimeout: PATIENCE }) });
    const arrival = once(site.sockets, 'connection');
    const browser = io(url, { transports: ['websocket'], forceNew: true, reconnection: false, timeout: PATIENCE });
    onTestFinished(async () => {
      await site.close();
      browser.close();
      // The adapter does not wait for its own unsubscribing.
      await subscriber.ping();
    });
    const heard = [];
    browser.on('news', (item) => heard.push(item));
    browser.on('who', (answer) => answer(name));
    const [socket] = await arrival;
    await socket.join(name);
    await subscriber.ping();
    return { site, heard };
  }

  async function startSites() {
    const server = await testServer();
    return together(3, (i) => startSite(server, ['ann', 'bob', 'cy'][i]));
  }

  test('a broadcast reaches the browsers of every server, and a message to a room only its members', async () => {
    const [ann, bob, cy] = await startSites();
    const bytes = Buffer.from([0, 255, 13, 10]);
    ann.site.emit('news', bytes);
    ann.site.to('bob').emit('news', 'private');
    ann.site.emit('news', 'last');
    await eventually(() =>
      expect([ann.heard, bob.heard, cy.heard]).toEqual([
        [bytes, 'last'],
        [bytes, 'private', 'last'],
        [bytes, 'last'],
      ]),
    );
  });

  test('one server gathers the sockets and the answers of all', async () => {
    const [{ site }] = await startSites();
    expect(await site.fetchSockets()).toHaveLength(3);
    expect((await site.timeout(PATIENCE).emitWithAck('who')).sort()).toEqual(['ann', 'bob', 'cy']);
  });
});
