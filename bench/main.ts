// Measures resplica beside real servers. docs/performance.md has the method and the current figures.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { bullmq } from './bullmq.ts';
import { call, commands, embedded } from './commands.ts';
import { lineUp } from './contenders.ts';
import { http } from './http.ts';
import { inspector } from './inspector.ts';
import { jest } from './jest.ts';
import { capped, eviction, memory } from './memory.ts';
import { big, collections, snapshot, stalls } from './pauses.ts';
import { recall } from './recall.ts';
import { startup } from './startup.ts';
import { testFile } from './test-file.ts';
import { core, latency, mix, others, peer } from './throughput.ts';

const SECTIONS = {
  commands,
  embedded,
  call,
  files: testFile,
  core,
  mix,
  latency,
  others,
  peer,
  bullmq,
  http,
  inspector,
  recall,
  memory,
  capped,
  eviction,
  snapshot,
  stalls,
  collections,
  big,
  startup,
  jest,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: Object.keys(SECTIONS).join() },
    match: { type: 'string', default: '' },
    rounds: { type: 'string', default: '5' },
    valkey: { type: 'string' },
    peer: { type: 'string' },
    node: { type: 'string', default: process.execPath },
    chart: { type: 'string' },
  },
});
const names = values.only.split(',');
if (positionals.length !== 1 || names.some((name) => !(name in SECTIONS))) {
  console.error(`Usage: npm run bench -- <redis-server> [options]

  --only a,b      sections, of: ${Object.keys(SECTIONS).join(', ')}
  --match text    only the workloads whose name holds the text; in the first three sections, a regular expression
  --rounds n      turns that each server gets (5)
  --valkey path   also measure this valkey-server
  --peer folder   also measure js-redis-server, installed in this folder
  --node path     run resplica on this Node
  --chart file    draw the mix section as SVG`);
  process.exit(2);
}

const bench = {
  ...values,
  redisPath: positionals[0],
  rounds: Number(values.rounds),
  ...lineUp(positionals[0], values),
};
console.log(`${cpus().length} x ${cpus()[0].model}; resplica on Node ${bench.nodeVersion}; ${bench.rounds} rounds`);
for (const name of names) {
  console.log(`\n## ${name}\n`);
  await SECTIONS[name](bench);
}
