// A program, since only a process with nothing else in it can be weighed. Prints `used_memory` over the true growth.
import { startServer } from '../../src/index.ts';
import { collectGarbage } from '../../src/platform/heap.ts';
import { HOLDINGS, hold, usedMemory } from './holdings.ts';
import { RawClient } from './raw-client.ts';

const BATCH = 500;
const GROWTH = 3_000_000;
const MAX_ITEMS = 30_000;

function alive() {
  // Buffers are given back one collection late.
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

async function weigh(server, client, holding) {
  await hold(client, holding, 0, BATCH);
  const [counted, real] = [await usedMemory(server), alive()];
  let growth = 0;
  for (let from = BATCH; growth < GROWTH && from < MAX_ITEMS; from += BATCH) {
    await hold(client, holding, from, from + BATCH);
    growth = (await usedMemory(server)) - counted;
  }
  return growth / (alive() - real);
}

async function main() {
  const ratios = {};
  // All stay open to the end. One that was closed could be collected late, while the next is on the scales.
  const open = [];
  for (const [name, holding] of Object.entries(HOLDINGS)) {
    const server = await startServer();
    const client = await RawClient.connect(server.port);
    open.push(client, server);
    ratios[name] = await weigh(server, client, holding);
  }
  for (const each of open) await each.close();
  console.log(JSON.stringify(ratios));
}

void main();
