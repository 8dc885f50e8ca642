/**
 * A vector set's plain form:
 *
 *     { quantization: 'int8', m: 16, elements: { name: { vector: [0.5, 1], attributes: '{"year":1999}' } } }
 *
 * Vectors are as VEMB gives them. A set made with REDUCE also has `projection: { inputDimension, matrix }`, and its
 * vectors are the reduced ones. Only `elements` and their vectors are required. The graph is built anew.
 */
import {
  asBytes,
  asInteger,
  asItems,
  asPairs,
  asRecord,
  checkPlain,
  type Plain,
  type PlainBytes,
  plainBytes,
  plainPairs,
} from '../../store/plain.ts';
import type { Random } from '../../util/random.ts';
import { Elements, MAX_M, MIN_M } from './elements.ts';
import { DEFAULT_M, Hnsw } from './graph/hnsw.ts';
import { Projection } from './projection.ts';
import { MAX_DIMENSION, QUANTIZATIONS, quantizedSpace } from './quantization.ts';

export function elementsToPlain(elements: Elements): Plain {
  const { graph, attributes, projection } = elements;
  const pairs = Array.from(elements.namesFrom(''), (name): [PlainBytes, Plain] => {
    const vector = [...graph.space.read(graph.nodeOf(name) as number)];
    const json = attributes.get(name);
    return [plainBytes(name), json ? { vector, attributes: plainBytes(json) } : { vector }];
  });
  return {
    quantization: graph.space.quantization,
    m: graph.m,
    ...(projection && {
      projection: { inputDimension: projection.inputDimension, matrix: Buffer.from(projection.bytes) },
    }),
    elements: plainPairs(pairs),
  };
}

export function elementsFromPlain(plain: unknown, random: Random): Elements {
  const set = asRecord(plain, 'a vector set', ['quantization', 'm', 'projection', 'elements']);
  const quantization = QUANTIZATIONS.find((each) => each === (set.quantization ?? 'int8'));
  checkPlain(quantization !== undefined, 'quantization', `one of ${QUANTIZATIONS.join(', ')}`);
  const m = asInteger(set.m ?? DEFAULT_M, 'm', MIN_M, MAX_M);
  const entries = asPairs(set.elements, 'elements').map(([name, element]) => {
    const { vector, attributes = '' } = asRecord(element, 'an element', ['vector', 'attributes']);
    const json = asBytes(attributes, 'attributes').toString();
    return { name: asBytes(name, 'a name').toString(), vector: asVector(vector), json };
  });
  checkPlain(entries.length > 0, 'elements', 'at least one');
  const dimension = asInteger(entries[0].vector.length, "a vector's length", 1, MAX_DIMENSION);
  const projection = set.projection === undefined ? undefined : asProjection(set.projection, dimension);
  const elements = new Elements(new Hnsw(quantizedSpace(quantization, dimension), random, m), projection);
  for (const { name, vector, json } of entries) {
    checkPlain(vector.length === dimension, 'vectors', 'all of one length');
    checkPlain(!elements.graph.isFull, 'a vector set', 'no larger than 4 GB');
    elements.put(name, vector);
    elements.setAttributes(name, json || undefined);
  }
  return elements;
}

function asVector(plain: unknown): Float32Array {
  const components = asItems(plain, 'a vector');
  checkPlain(
    components.every((each) => typeof each === 'number'),
    'a vector',
    'an array of numbers',
  );
  return new Float32Array(components);
}

function asProjection(plain: unknown, dimension: number): Projection {
  const { inputDimension, matrix } = asRecord(plain, 'a projection', ['inputDimension', 'matrix']);
  const inputs = asInteger(inputDimension, 'inputDimension', dimension, MAX_DIMENSION);
  const projection = Projection.fromBytes(inputs, dimension, asBytes(matrix, 'matrix').view());
  checkPlain(projection !== undefined, 'matrix', 'four bytes for each input of each output');
  return projection;
}
