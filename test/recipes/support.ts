import { ioredis, together } from '../support/clients.ts';
import { testServer } from '../support/server.ts';

/** A server whose clock moves only when told to, a client of it, and a way to race many more. */
export async function setUp(config = {}) {
  const server = await testServer({ config, seed: 1 });
  server.clock.freeze();
  const connect = () => ioredis(server);
  return {
    clock: server.clock,
    redis: await connect(),
    connect,
    /** Connects `count` clients, then sets them all to work at once. */
    race: async (count, work) => Promise.all((await together(count, connect)).map(work)),
  };
}

export function range(count, make = (i) => i) {
  return Array.from({ length: count }, (_, i) => make(i));
}

export function ascending(numbers) {
  return numbers.map(Number).sort((a, b) => a - b);
}
