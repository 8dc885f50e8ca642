import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { onTestFinished, vi } from 'vitest';

/** A connected ioredis client that is closed when the test ends. */
export async function ioredis({ url }, options = {}) {
  const client = new Redis(url, { lazyConnect: true, connectTimeout: 60_000, ...options });
  onTestFinished(() => client.disconnect());
  await client.connect();
  return client;
}

/** A connected node-redis client that is closed when the test ends. */
export function nodeRedis({ url }, options = {}) {
  const client = createClient({ url, socket: { connectTimeout: 60_000 }, ...options });
  onTestFinished(() => (client.isOpen ? client.destroy() : undefined));
  return client.connect();
}

/** Starts `count` pieces of work at once, and gives their results. */
export function together(count, work) {
  return Promise.all(Array.from({ length: count }, (_, i) => work(i)));
}

/** Retries the check until it stops throwing, for as long as a busy machine may need. */
export function eventually(check) {
  return vi.waitFor(check, { interval: 5, timeout: 45_000 });
}
