import fc from 'fast-check';
import { expect, test } from 'vitest';
import { List } from '../../../src/store/values/list.ts';
import { FIRST, Listpack } from '../../../src/structures/listpack.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { liveBytes, testStore } from '../../support/store.ts';

const text = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom('a', 'b', '', '7', '-70000', '07', '9223372036854775807') },
  fc.constantFrom(1500, 4096, 4097, 8193).map((length) => 'w'.repeat(length)),
);
const step = fc.record({
  name: fc.constantFrom('push', 'push', 'insert', 'insert', 'drop', 'set', 'remove', 'rotate', 'trim'),
  end: fc.constantFrom('LEFT', 'RIGHT'),
  texts: fc.array(text, { minLength: 1, maxLength: 12 }),
  number: fc.nat(1000),
});

const STEPS = {
  push(list, model, { end, texts }) {
    list.push(end, texts.map(Slice.from));
    return end === 'LEFT' ? [...texts.toReversed(), ...model] : [...model, ...texts];
  },
  insert(list, model, { end, texts }, index) {
    list.insert(index, end, Slice.from(texts[0]));
    return model.toSpliced(end === 'LEFT' ? index : index + 1, 0, texts[0]);
  },
  drop(list, model, { end }, index) {
    const count = (index % 7) + 1;
    list.drop(end, count);
    return end === 'LEFT' ? model.slice(count) : model.slice(0, -count);
  },
  set(list, model, { texts }, index) {
    list.set(index, Slice.from(texts[0]));
    return model.with(index, texts[0]);
  },
  remove(list, model, { end, texts, number }) {
    const inOrder = (items) => (end === 'LEFT' ? items : items.toReversed());
    let limit = number % 4 || Infinity;
    const removed = list.remove(Slice.from(texts[0]), end, limit);
    const kept = inOrder(inOrder(model).filter((item) => item !== texts[0] || limit-- <= 0));
    expect(removed).toBe(model.length - kept.length);
    return kept;
  },
  rotate(list, model) {
    list.rotate('RIGHT', 'LEFT');
    return [model.at(-1), ...model.slice(0, -1)];
  },
  trim(list, model, _, index) {
    list.trim(index >> 2, model.length - (index >> 3));
    return model.slice(index >> 2, model.length - (index >> 3));
  },
};

function contents(list, reverse = false) {
  const items = [];
  list.walk(reverse ? list.size - 1 : 0, list.size, reverse, (element) => items.push(String(element)));
  return items;
}

function numbered(store, count) {
  const list = new List(store);
  for (let i = 0; i < count; i++) list.push('RIGHT', [Slice.from(i)]);
  return list;
}

test('a list behaves as an array at any block size, and gives its memory back', { timeout: FUZZ_TIMEOUT }, () => {
  const steps = fc.array(step, { maxLength: 60, size: 'max' });
  const property = fc.property(fc.constantFrom(0, 1, 2, 5, 128, -1, -2), steps, (fill, sequence) => {
    const store = testStore({ 'list-max-listpack-size': fill });
    const list = new List(store);
    let model = [];
    for (const each of sequence) {
      model = STEPS[model.length === 0 ? 'push' : each.name](list, model, each, each.number % model.length);
      expect(contents(list).join()).toBe(model.join());
      expect(list.size).toBe(model.length);
    }
    const copy = list.clone();
    expect(copy.encoding).toBe(list.encoding);
    list.dispose();
    expect(contents(copy, true)).toEqual(model.toReversed());
    expect(model.map((_, index) => String(copy.get(index)))).toEqual(model);
    copy.dispose();
    expect(liveBytes(store)).toBe(0);
  });
  fuzz(property, 100);
});

test('a list becomes a quicklist past the limit, and a listpack again at half of it', () => {
  const list = numbered(testStore({ 'list-max-listpack-size': 8 }), 8);
  expect(list.encoding).toBe('listpack');
  list.push('RIGHT', [Slice.from('x')]);
  list.drop('RIGHT', 4);
  expect(list.encoding).toBe('quicklist');
  list.drop('RIGHT', 1);
  expect(list.encoding).toBe('listpack');
});

test('a list is rebuilt from the blocks that it hands out', () => {
  const store = testStore({ 'list-max-listpack-size': 3 });
  const list = numbered(store, 6);
  list.insert(2, 'RIGHT', Slice.from('w'.repeat(9000)));
  expect(list.blocks().map(({ isPlain }) => isPlain)).toEqual([false, true, false]);
  const copy = new List(store);
  for (const { pack, isPlain } of list.blocks()) {
    if (isPlain) copy.append(pack.get(FIRST));
    else copy.adopt({ bytes: pack.serialized(), count: 3 });
  }
  copy.compact();
  expect(contents(copy)).toEqual(contents(list));
  expect(copy.encoding).toBe('quicklist');
});

test('a single adopted block that fits is a listpack', () => {
  const store = testStore();
  const block = new Listpack(store.arena);
  block.append(1);
  const list = new List(store);
  list.adopt({ bytes: block.serialized(), count: 1 });
  list.compact();
  expect([list.encoding, ...contents(list)]).toEqual(['listpack', '1']);
});

test('a long queue drains in order, and a long list is freed in the background', () => {
  const store = testStore({ 'list-max-listpack-size': 1 });
  const queue = numbered(store, 3000);
  const long = queue.clone();
  for (let i = 0; i < 2998; i++) queue.drop('LEFT', 1);
  expect(contents(queue)).toEqual(['2998', '2999']);
  queue.dispose();
  long.dispose();
  expect(store.arena.deferredCount).toBe(1);
  expect(liveBytes(store)).toBe(0);
});
