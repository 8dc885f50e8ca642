import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { onTestFinished } from 'vitest';

/** Both clients behind one face. Each reconnects at once, and its errors reach the calls that they concern. */
export const CLIENTS = {
  async ioredis({ url }) {
    const client = new Redis(url, { retryStrategy: () => 5, maxRetriesPerRequest: null, lazyConnect: true });
    client.on('error', () => undefined);
    onTestFinished(() => client.disconnect());
    await client.connect();
    return (...words) => client.call(...words);
  },
  async 'node-redis'({ url }) {
    const client = createClient({ url, socket: { reconnectStrategy: () => 5 } });
    client.on('error', () => undefined);
    onTestFinished(() => client.destroy());
    await client.connect();
    return (...words) => client.sendCommand(words.map(String));
  },
};
