import { expect, test } from 'vitest';
import { observedServer } from '../../support/observed-server.ts';

const SIZE = 12;
const PICKS = 2400;

async function serverWithHash(directives) {
  const server = await observedServer(directives);
  for (let i = 0; i < SIZE; i++) await server.run(`HSET h f${i} v${i}`);
  return server;
}

test.each([512, 0].flatMap((maxEntries) => [3, 8, -3, -40].map((count) => [count, maxEntries])))(
  'a count of %i picks fairly, with each value beside its field (listpack limit %i)',
  async (count, maxEntries) => {
    const { run } = await serverWithHash({ 'hash-max-listpack-entries': maxEntries });
    const tally = new Map();
    for (let picked = 0; picked < PICKS; picked += Math.abs(count)) {
      const reply = await run(`HRANDFIELD h ${count} WITHVALUES`);
      const fields = reply.filter((_, index) => index % 2 === 0);
      expect(reply).toEqual(fields.flatMap((field) => [field, field.replace('f', 'v')]));
      expect(count > 0 ? new Set(fields).size : fields.length).toBe(Math.abs(count));
      for (const field of fields) tally.set(field, (tally.get(field) ?? 0) + 1);
    }
    expect(tally.size).toBe(SIZE);
    for (const times of tally.values()) expect(Math.abs(times / (PICKS / SIZE) - 1)).toBeLessThan(0.3);
  },
);

test('a count whose reply could never be sent is refused before any is written', async () => {
  const { run } = await serverWithHash();
  await expect(run('HRANDFIELD h -9223372036854775807')).rejects.toThrow('the reply would be larger');
});
