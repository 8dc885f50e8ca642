import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FlatIndex } from '../../../src/modules/vector-sets/graph/flat-index.ts';
import { FloatSpace } from '../../../src/modules/vector-sets/graph/float-space.ts';
import { Hnsw } from '../../../src/modules/vector-sets/graph/hnsw.ts';
import { Random } from '../../../src/util/random.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { embeddings, faultsOf } from './support.ts';

const labelsOf = (matches) => matches.map(({ label }) => label);

function filled(count, next) {
  const graph = new Hnsw(new FloatSpace(16, 'L2'), new Random(1), 8);
  for (let label = 0; label < count; label++) graph.put(label, next(), 60);
  return graph;
}

function recall(next, search) {
  let found = 0;
  let wanted = 0;
  for (let i = 0; i < 50; i++) {
    const query = next();
    const truth = labelsOf(search(query, { isExact: true }));
    found += labelsOf(search(query, { ef: 40 })).filter((label) => truth.includes(label)).length;
    wanted += truth.length;
  }
  return found / wanted;
}

test.each([
  ['L2', [0, 20]],
  ['IP', [-24, -2]],
  ['COSINE', [0, 0.4]],
])('%s measures as Redis does, in both precisions', (metric, distances) => {
  for (const type of [Float32Array, Float64Array]) {
    const index = new FlatIndex(new FloatSpace(2, metric, type));
    index.put('far', [1, 0]);
    index.put('same', [3, 4]);
    const expected = ['same', 'far'].map((label, i) => ({ label, distance: expect.closeTo(distances[i]) }));
    expect(index.nearest([3, 4], 5)).toEqual(expected);
    expect(index.within([3, 4], distances[0] + 0.1)).toEqual(expected.slice(0, 1));
    expect(index.nearestAmong([3, 4], 1, ['far', 'absent'])).toEqual(expected.slice(1));
  }
});

test('searches find nearly all the nearest, also with a filter, within a radius, and after most nodes are replaced', () => {
  const next = embeddings(16, { directions: 8 });
  const graph = filled(2000, next);
  const nearest = (query, options) => graph.nearest(query, 10, options);
  const filter = (label) => label % 20 === 0;
  expect(recall(next, nearest)).toBeGreaterThan(0.97);
  expect(recall(next, (query, options) => nearest(query, { ...options, filter }))).toBeGreaterThan(0.97);
  expect(labelsOf(nearest(next(), { filter })).filter(filter)).toHaveLength(10);
  expect(recall(next, (query, options) => graph.within(query, 100, options))).toBeGreaterThan(0.97);
  for (let label = 0; label < 1800; label++) label % 2 ? graph.delete(label) : graph.put(label, next(), 60);
  expect(faultsOf(graph)).toEqual([]);
  expect(recall(next, nearest)).toBeGreaterThan(0.97);
});

test('a vector of NaN comes last, and hides no other', () => {
  const index = new FlatIndex(new FloatSpace(1, 'L2'));
  for (const value of [Number.NaN, 5, 4, 1, 2]) index.put(value, [value]);
  expect(labelsOf(index.nearest([0], 2))).toEqual([1, 2]);
  expect(labelsOf(index.nearest([0], 5))).toEqual([1, 2, 4, 5, Number.NaN]);
});

test('memory is given back as nodes are deleted, and a clone keeps its own', () => {
  const graph = filled(500, embeddings(16));
  const copy = graph.clone();
  for (let label = 10; label < 500; label++) graph.delete(label);
  expect(graph.memoryUsage).toBeLessThan(copy.memoryUsage / 10);
  expect([copy.size, faultsOf(copy)]).toEqual([500, []]);
});

test(
  'any edits, with equal vectors and NaN among them, leave every layer in one piece',
  () => {
    const component = fc.oneof({ arbitrary: fc.integer({ min: -2, max: 2 }), weight: 30 }, fc.constant(Number.NaN));
    const edit = fc.tuple(fc.nat(60), fc.option(fc.tuple(component, component), { freq: 4 }));
    const edits = fc.array(edit, { maxLength: 300, size: 'max' });
    const property = fc.property(fc.integer({ min: 4, max: 6 }), fc.nat(), edits, (m, seed, steps) => {
      const graph = new Hnsw(new FloatSpace(2, 'L2'), new Random(seed), m);
      const model = new Set();
      for (const [label, vector] of steps) {
        if (vector === null) expect(graph.delete(label)).toBe(model.delete(label));
        else graph.put(label, vector, model.add(label).size % 9);
      }
      expect(faultsOf(graph)).toEqual([]);
      expect(new Set(labelsOf(graph.nearest([0, 0], 100)))).toEqual(model);
    });
    fuzz(property, 60);
  },
  FUZZ_TIMEOUT,
);
