import { expect, it } from 'vitest';
import { Reply } from '../../src/protocol/reply.ts';

const bulk = (text) => `$${text.length}\r\n${text}\r\n`;
const AROUND_POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => [10 ** power - 1, 10 ** power]).flat();

function written(write) {
  const reply = new Reply();
  write(reply);
  return reply.take().toString();
}

it('writes a number as a string, whatever its length', () => {
  const values = [...AROUND_POWERS_OF_TEN, -5, 1.5, 2n ** 63n - 1n];
  expect(written((reply) => reply.bulks(values))).toBe(`*${values.length}\r\n${values.map(String).map(bulk).join('')}`);
});

it('writes a stream id, whatever the lengths of its halves', () => {
  const halves = [...AROUND_POWERS_OF_TEN, 2n ** 64n - 1n];
  for (const ms of halves) {
    for (const seq of halves) expect(written((reply) => reply.bulkPair(ms, seq))).toBe(bulk(`${ms}-${seq}`));
  }
});

it.each([0, 9, 10, 1000])('puts a count of %i in front of the elements that it follows from', (count) => {
  const values = Array.from({ length: count }, (_, i) => i);
  const counted = written((reply) => reply.counted('array', () => values.map((value) => reply.bulk(value)).length));
  expect(counted).toBe(written((reply) => reply.bulks(values)));
});
