// Starts, uses and closes a thousand servers, and prints what the process holds after each hundred. It needs
// --expose-gc, and a process of its own: npx tsx --expose-gc test/embedded/many-servers.ts
import { once } from 'node:events';
import { connect } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { startServer } from '../../src/index.ts';

/** Leaves all that it can under way: a deadline, a wait, a subscription, a delay. */
async function useOne() {
  const redis = await startServer();
  redis.on('command', () => undefined);
  await redis.call('EVAL', "redis.call('SET', 'k', string.rep('v', 10000), 'EX', 60)", 0);
  redis.restore(redis.snapshot());
  redis.clock.advance(1000);
  redis.faults.delay({ command: 'GET', ms: 3_600_000 });
  const sockets = ['BLPOP q 3600', 'SUBSCRIBE news', 'GET k'].map((line) => {
    const socket = connect(redis.port, redis.host);
    socket.write(`PING\r\n${line}\r\n`);
    return socket;
  });
  await Promise.all(sockets.map((socket) => once(socket, 'data')));
  await Promise.all([...sockets.map((socket) => once(socket, 'close')), redis.close()]);
}

async function main() {
  const readings = [];
  for (let servers = 1; servers <= 1000; servers++) {
    await useOne();
    if (servers % 100 !== 0) continue;
    // A closed handle is let go in the next turn, and the buffers of one collection are counted out by the next.
    for (let i = 0; i < 3; i++) await nextTurn().then(() => gc());
    const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
    // The pipes are this process's own output.
    const handles = process.getActiveResourcesInfo().filter((kind) => kind !== 'PipeWrap');
    readings.push({ servers, heapUsed, arrayBuffers, rss, handles });
  }
  console.log(JSON.stringify(readings));
}

void main();
