// A program of its own, so that whatever is still open at its end was opened by a topology.
import { readdirSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { startCluster, startSentinel } from '../../../src/index.ts';

async function main() {
  const cluster = await startCluster();
  await cluster.nodes[0].call('SET', 'b', 1);
  await cluster.failover(0);
  await cluster.beginMove(3300, 1);
  await cluster.nodes[4].holdStream();
  // Its replica goes on trying to reconnect.
  await cluster.nodes[2].goOffline();
  await Promise.allSettled([cluster.nodes[1].call('BLPOP', 'c', 3600), cluster.failover(1), cluster.close()]);

  const group = await startSentinel();
  await group.sentinels[0].restart();
  await group.primary.close();
  await group.failover();
  await Promise.allSettled([group.replicas[1].restart(), group.close()]);

  // Node lets go of a closed socket at the end of the event loop's turn.
  await setImmediate();
  await setImmediate();
  const handles = process.getActiveResourcesInfo().filter((kind) => /TCP|Timeout|Connect/.test(kind));
  console.log(JSON.stringify({ handles, files: readdirSync('.') }));
}

void main();
