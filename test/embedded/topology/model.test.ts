import fc from 'fast-check';
import { it } from 'vitest';
import { startCluster, startSentinel } from '../../../src/index.ts';
import { MODEL_OPTIONS, TopologyModel } from './model.ts';

/** A control that is named twice is drawn twice as often. */
const CONTROLS = [
  ...['write', 'write', 'write', 'write', 'advance', 'snapshot', 'restore', 'resetNode', 'restart', 'sync', 'reset'],
  ...['goOffline', 'goOffline', 'goOnline', 'goOnline', 'hold', 'release', 'failover', 'losePrimary', 'losePrimary'],
];
const MOVES = ['beginMove', 'beginMove', 'finishMove'];

it.each([
  ['a sentinel group', () => startSentinel({ ...MODEL_OPTIONS, sentinels: 1 }), CONTROLS],
  ['a cluster', () => startCluster({ ...MODEL_OPTIONS, shards: 2, replicas: 2 }), [...CONTROLS, ...MOVES]],
])(
  '%s keeps every acknowledged write under its controls in any order, unless a lagging replica must take over',
  async (_name, start, controls) => {
    const step = fc.noBias(fc.tuple(fc.constantFrom(...controls), fc.nat(1), fc.nat(11)));
    const property = fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async (steps) => {
      const topology = await start();
      try {
        const model = new TopologyModel(topology);
        for (const each of steps) await model.step(each);
        await model.converge();
      } finally {
        await topology.close();
      }
    });
    await fc.assert(property, { numRuns: 25 });
  },
  120_000,
);
