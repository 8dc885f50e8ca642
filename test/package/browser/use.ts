import { type EmbeddedServer, startServer } from 'resplica/browser';

const redis: EmbeddedServer = await startServer({ data: { state: 'served' } });
redis.clock.advance(1000);
// @ts-expect-error: there is no socket
void redis.port;
console.log(await redis.call('GET', 'state'));
await redis.close();
