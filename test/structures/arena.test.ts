import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Arena } from '../../src/structures/arena.ts';

const size = fc.oneof(
  fc.integer({ min: 8, max: 200 }),
  fc.integer({ min: 8, max: 70_000 }),
  fc.constantFrom(32_768, 32_769),
);
const bytesOf = (arena, { handle, length }) => arena.bytes(handle).subarray(arena.offset(handle)).subarray(0, length);

it('keeps every record intact through any allocations, resizes and frees, and ends empty', () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('add', 'add', 'resize', 'free'), size, fc.nat()), { size: 'large' });
  fc.assert(
    fc.property(steps, (list) => {
      const arena = new Arena();
      const records = [];
      for (const [i, [action, length, pick]] of list.entries()) {
        const record = records[pick % records.length];
        if (action === 'add' || record === undefined) {
          records.push({ handle: arena.allocate(length), length, fill: i % 256 });
          bytesOf(arena, records.at(-1)).fill(i % 256);
        } else if (action === 'resize') {
          const keep = Math.min(length, record.length);
          Object.assign(record, { handle: arena.resize(record.handle, length, keep), length });
          bytesOf(arena, record).fill(record.fill, keep);
        } else {
          arena.free(records.splice(records.indexOf(record), 1)[0].handle);
        }
      }
      for (const record of records) {
        expect(bytesOf(arena, record).equals(Buffer.alloc(record.length, record.fill))).toBe(true);
        arena.free(record.handle);
      }
      expect([arena.usedBytes, arena.pageBytes]).toEqual([0, 0]);
    }),
    { numRuns: 40 },
  );
});

it('reuses freed slots before it takes another page', () => {
  const arena = new Arena();
  const handles = Array.from({ length: 10_000 }, () => arena.allocate(64));
  const { pageBytes } = arena;
  for (let i = 0; i < handles.length; i += 2) arena.free(handles[i]);
  for (let i = 0; i < handles.length; i += 2) arena.allocate(64);
  expect(arena.pageBytes).toBe(pageBytes);
});

it('moves a record that grows by small steps only now and then', () => {
  const arena = new Arena();
  let handle = arena.allocate(40_000);
  let moves = 0;
  for (let length = 40_000; length < 4_000_000; length += 100) {
    const resized = arena.resize(handle, length + 100, length);
    if (resized !== handle) moves++;
    handle = resized;
  }
  expect(moves).toBeLessThan(25);
});

it('holds a record of over 2 GB, as a raised proto-max-bulk-len allows', () => {
  const arena = new Arena();
  const record = arena.allocate(2 ** 31 + 64);
  arena.setWord(record, 1, 7);
  expect([arena.word(record, 1), arena.capacity(record)]).toEqual([7, 2 ** 31 + 64]);
});

it.each([
  ['beside a live record', 32, 2],
  ['whose page has been given back', 32, 1],
  ['with a page of its own', 100_000, 1],
])('refuses to free a record twice, %s', (_, length, count) => {
  const arena = new Arena();
  const [handle] = Array.from({ length: count }, () => arena.allocate(length));
  arena.free(handle);
  const { usedBytes } = arena;
  expect(() => arena.free(handle)).toThrow('double free');
  expect(arena.usedBytes).toBe(usedBytes);
});

it('poisons a freed record after its free-list link, and leaves its neighbour alone', () => {
  const arena = new Arena();
  const handles = [arena.allocate(32), arena.allocate(32)];
  const [freed, kept] = handles.map((handle) => bytesOf(arena, { handle, length: 32 }).fill(1));
  arena.free(handles[0]);
  expect(freed.subarray(4)).toEqual(Buffer.alloc(28, 0xdd));
  expect(kept).toEqual(Buffer.alloc(32, 1));
});
