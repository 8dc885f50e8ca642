/**
 * Adding, changing and removing elements. Like Redis's, these commands send no notifications. They are propagated as
 * they are, so a replica has the same elements, in a graph with levels of its own drawing.
 */
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { command } from '../../../engine/command.ts';
import { requireHeap } from '../../../engine/heap-room.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { Elements, type ElementsView, MAX_M, MIN_M } from '../elements.ts';
import { DEFAULT_EF_CONSTRUCTION, DEFAULT_M, Hnsw } from '../graph/hnsw.ts';
import { MAX_PROJECTION_ENTRIES, Projection } from '../projection.ts';
import { type Quantization, quantizedSpace } from '../quantization.ts';
import { VectorSet } from '../vector-set.ts';
import { COMMON, dimensionMismatch, INVALID_VECTOR, project, readEf, readVector } from './shared.ts';

const INVALID_M = new ReplyError('ERR invalid M');
const INVALID_OPTION = new ReplyError('ERR invalid option after element');
const OTHER_QUANTIZATION = new ReplyError('ERR asked quantization mismatch with existing vector set');
const OTHER_M = new ReplyError('ERR asked M value mismatch with existing vector set');
const NO_PROJECTION = new ReplyError('ERR cannot add projection to existing set without projection');
const PROJECTION_TOO_LARGE = new ReplyError('ERR the projection matrix would be larger than 256 MB');
const FULL = new ReplyError('ERR the vector set is full');
const QUANTIZATION_OF = { NOQUANT: 'f32', Q8: 'int8', BIN: 'bin' } as const;

interface Addition {
  readonly reduceTo: number | undefined;
  readonly vector: Float32Array;
  readonly name: Slice;
  quantization: Quantization;
  m: number;
  ef: number;
  attributes?: Slice;
}

export const vadd = command({
  ...COMMON,
  syntax:
    'VADD key [REDUCE dim] (FP32 bytes | VALUES count value [value ...]) element [CAS] [NOQUANT | Q8 | BIN] ' +
    '[EF effort] [SETATTR json] [M links]',
  summary: 'Adds an element to a vector set, or gives it a new vector.',
  arity: -5,
  flags: ['write', 'denyoom'],
  run(call, args) {
    const { db, engine } = call;
    const key = args.next();
    const addition = readAddition(call, args);
    requireHeap(engine, addition.name.length + (addition.attributes?.length ?? 0));
    const existing = db.read(key, VectorSet, 'write')?.elements;
    const elements = existing ?? newElements(call, addition);
    const vector = vectorFor(elements, addition);
    const name = addition.name.toString();
    const json = addition.attributes?.toString();
    const isNew = elements.graph.nodeOf(name) === undefined;
    if (isNew && elements.graph.isFull) throw FULL;
    const add = (target: Elements): void => {
      target.put(name, vector, addition.ef);
      // Empty text removes the attributes of an element that exists. A new one keeps it, as in Redis.
      if (json !== undefined) target.setAttributes(name, json === '' && !isNew ? undefined : json);
    };
    if (existing === undefined) {
      add(elements as Elements);
      db.put(key, new VectorSet(engine.store, elements as Elements), []);
    } else {
      db.update(key, VectorSet, [], (set) => set.edit(add));
    }
    call.reply.boolean(isNew);
  },
});

export const vrem = command({
  ...COMMON,
  syntax: 'VREM key element',
  summary: 'Removes an element from a vector set.',
  arity: 3,
  flags: ['write'],
  run({ db, reply }, args) {
    const key = args.next();
    const name = args.next().toString();
    const graph = db.read(key, VectorSet, 'write')?.elements.graph;
    const exists = graph?.nodeOf(name) !== undefined;
    if (exists && graph.size === 1) db.delete(key, null);
    else if (exists) db.update(key, VectorSet, [], (set) => set.edit((elements) => elements.delete(name)));
    reply.boolean(exists);
  },
});

export const vsetattr = command({
  ...COMMON,
  syntax: 'VSETATTR key element json',
  summary: "Sets an element's attributes, or removes them if the text is empty.",
  arity: 4,
  flags: ['write', 'fast'],
  run({ db, engine, reply }, args) {
    const [key, element, json] = args.rest();
    const name = element.toString();
    requireHeap(engine, json.length);
    const exists = db.update(key, VectorSet, [], (set) => {
      if (set.elements.graph.nodeOf(name) === undefined) return false;
      set.edit((elements) => elements.setAttributes(name, json.toString() || undefined));
      return true;
    });
    reply.boolean(exists === true);
  },
});

function readAddition(call: Call, args: Args): Addition {
  const reduceTo = args.accept('REDUCE') ? args.integerIn(1, undefined, INVALID_VECTOR) : undefined;
  const vector = readVector(args);
  if (reduceTo !== undefined && reduceTo > vector.length) throw INVALID_VECTOR;
  if (args.isDone) throw wrongArity(call.command.shownName);
  const name = args.next();
  const addition: Addition = {
    reduceTo,
    vector,
    name,
    quantization: 'int8',
    m: DEFAULT_M,
    ef: DEFAULT_EF_CONSTRUCTION,
  };
  while (!args.isDone) {
    if (args.accept('EF', 1)) addition.ef = readEf(args);
    else if (args.accept('M', 1)) addition.m = args.integerIn(MIN_M, MAX_M, INVALID_M);
    else if (args.accept('SETATTR', 1)) addition.attributes = args.next();
    // CAS lets Redis search for the neighbours in a thread, with the same result.
    else if (!args.accept('CAS')) {
      addition.quantization = QUANTIZATION_OF[args.keyword(['NOQUANT', 'Q8', 'BIN'], INVALID_OPTION)];
    }
  }
  return addition;
}

function newElements({ engine }: Call, { reduceTo, vector, quantization, m }: Addition): Elements {
  if (reduceTo !== undefined && reduceTo * vector.length > MAX_PROJECTION_ENTRIES) throw PROJECTION_TOO_LARGE;
  const projection = reduceTo === undefined ? undefined : Projection.hadamard(vector.length, reduceTo);
  return new Elements(
    new Hnsw(quantizedSpace(quantization, reduceTo ?? vector.length), engine.store.random, m),
    projection,
  );
}

/** The vector to store. Every addition has to repeat the options that the set was made with. */
function vectorFor({ graph, projection }: ElementsView, { reduceTo, vector, quantization, m }: Addition): Float32Array {
  const { dimension } = graph.space;
  if (quantization !== graph.space.quantization) throw OTHER_QUANTIZATION;
  if (m !== graph.m) throw OTHER_M;
  if ((projection ? reduceTo : vector.length) !== dimension) throw dimensionMismatch(vector, dimension);
  if (projection !== undefined) return project(vector, projection);
  if (reduceTo !== undefined) throw NO_PROJECTION;
  return vector;
}
