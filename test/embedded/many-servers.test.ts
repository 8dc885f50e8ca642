import { expect, it } from 'vitest';
import { useProgram } from '../support/program.ts';

const run = useProgram('test/embedded/many-servers.ts');
/** Compiled code grows a little. A server that was kept would weigh many times this. */
const BYTES_PER_SERVER = 2000;

it('leaves no handle open and the memory flat after a thousand servers', { timeout: 300_000 }, async () => {
  const { code, stdout, stderr } = await run([], undefined, '', ['--expose-gc']).ended;
  expect([code, stderr]).toEqual([0, '']);
  const readings = JSON.parse(stdout);
  const heldAfter = (count) => {
    const { heapUsed, arrayBuffers } = readings.find(({ servers }) => servers === count);
    return heapUsed + arrayBuffers;
  };
  expect(readings.flatMap(({ handles }) => handles)).toEqual([]);
  expect((heldAfter(1000) - heldAfter(500)) / 500).toBeLessThan(BYTES_PER_SERVER);
});
