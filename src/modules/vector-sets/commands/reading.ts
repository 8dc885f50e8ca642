/** Reading a vector set other than by similarity. */
import { replyWithSample } from '../../../commands/shared/sampling.ts';
import { command } from '../../../engine/command.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError, wrongArity } from '../../../util/reply-error.ts';
import { VectorSet, type VectorSetView } from '../vector-set.ts';
import { COMMON, elementsAt, similarityAt } from './shared.ts';

const NO_SUCH_KEY = new ReplyError('ERR key does not exist');
const INVALID_OPTION = new ReplyError('ERR invalid option');
const COUNT_NOT_AN_INTEGER = new ReplyError('ERR COUNT value is not an integer');
const INVALID_COUNT = new ReplyError('ERR invalid COUNT value');
const BOUNDS_REVERSED = new ReplyError("ERR '-' can only be used as first argument, '+' only as second");

const FAST = { ...COMMON, flags: ['readonly', 'fast'] } as const;
const SLOW = { ...FAST, flags: ['readonly'] } as const;

/** Numbers a server's sets in the order in which VINFO first meets them. */
class SetIds {
  private readonly ids = new WeakMap<VectorSetView, number>();
  private next = 0;

  of(set: VectorSetView): number {
    if (!this.ids.has(set)) this.ids.set(set, this.next++);
    return this.ids.get(set) as number;
  }
}

export const vcard = command({
  ...FAST,
  syntax: 'VCARD key',
  summary: 'Counts the elements of a vector set.',
  arity: 2,
  run: (call, args) => call.reply.integer(elementsAt(call, args.next())?.graph.size ?? 0),
});

export const vdim = command({
  ...FAST,
  syntax: 'VDIM key',
  summary: 'Gives the number of components in the stored vectors.',
  arity: 2,
  run(call, args) {
    const elements = elementsAt(call, args.next());
    if (elements === undefined) throw NO_SUCH_KEY;
    call.reply.integer(elements.graph.space.dimension);
  },
});

export const vismember = command({
  ...SLOW,
  syntax: 'VISMEMBER key element',
  summary: 'Says whether a vector set has an element.',
  since: '8.2.0',
  arity: 3,
  run(call, args) {
    call.reply.boolean(elementsAt(call, args.next())?.graph.nodeOf(args.next().toString()) !== undefined);
  },
});

export const vgetattr = command({
  ...FAST,
  syntax: 'VGETATTR key element',
  summary: "Gives an element's attributes.",
  arity: 3,
  run: (call, args) => call.reply.bulk(elementsAt(call, args.next())?.attributes.get(args.next().toString())),
});

export const vemb = command({
  ...FAST,
  syntax: 'VEMB key element [RAW]',
  summary: "Gives an element's vector, as nearly as it was kept.",
  arity: -3,
  run(call, args) {
    const { reply } = call;
    const [key, name] = args.take(2);
    const isRaw = !args.isDone;
    while (!args.isDone) args.keyword(['RAW'], INVALID_OPTION);
    const graph = elementsAt(call, key)?.graph;
    const node = graph?.nodeOf(name.toString());
    if (graph === undefined || node === undefined) return reply.null();
    const { space } = graph;
    if (isRaw) {
      const { norm, range, code } = space.encoded(node);
      const hasRange = space.quantization === 'int8';
      reply.array(hasRange ? 4 : 3);
      reply.status(space.quantization);
      reply.bulk(Slice.of(code));
      reply.double(norm);
      if (hasRange) reply.double(range);
    } else {
      reply.array(space.dimension);
      for (const component of space.read(node)) reply.double(component);
    }
  },
});

export const vlinks = command({
  ...FAST,
  syntax: 'VLINKS key element [WITHSCORES]',
  summary: "Lists an element's neighbours on each layer of the graph, from the top.",
  arity: -3,
  run(call, args) {
    const { reply } = call;
    const [key, name] = args.take(2);
    const withScores = args.accept('WITHSCORES');
    if (!args.isDone) throw wrongArity(call.command.shownName);
    const graph = elementsAt(call, key)?.graph;
    const node = graph?.nodeOf(name.toString());
    if (graph === undefined || node === undefined) return reply.null();
    const top = graph.levelOf(node);
    reply.array(top + 1);
    for (let level = top; level >= 0; level--) {
      const neighbours = graph.layers[level].neighbours(node);
      reply[withScores ? 'map' : 'array'](neighbours.length);
      for (const other of neighbours) {
        reply.bulk(graph.labelOf(other));
        if (withScores) reply.double(Math.fround(similarityAt(graph.space.roundedDistance(node, other))));
      }
    }
  },
});

export const vinfo = command({
  ...FAST,
  syntax: 'VINFO key',
  summary: 'Describes a vector set and its graph.',
  arity: 2,
  run({ db, engine, reply }, args) {
    const set = db.read(args.next(), VectorSet);
    if (set === undefined) return reply.nullArray();
    const { graph, projection, attributes, insertions } = set.elements;
    const counts = {
      'hnsw-m': graph.m,
      'vector-dim': graph.space.dimension,
      'projection-input-dim': projection?.inputDimension ?? 0,
      size: graph.size,
      'max-level': graph.layers.length - 1,
      'attributes-count': attributes.size,
      'vset-uid': engine.service(SetIds).of(set),
      'hnsw-max-node-uid': insertions,
    };
    reply.map(1 + Object.keys(counts).length);
    reply.status('quant-type');
    reply.status(graph.space.quantization);
    for (const name in counts) {
      reply.status(name);
      reply.integer(counts[name as keyof typeof counts]);
    }
  },
});

export const vrandmember = command({
  ...SLOW,
  syntax: 'VRANDMEMBER key [count]',
  summary: 'Picks elements at random. A negative count allows repeats.',
  arity: -2,
  run(call, args) {
    if (args.remaining > 2) throw wrongArity(call.command.shownName);
    const key = args.next();
    const count = args.isDone ? undefined : args.integer(COUNT_NOT_AN_INTEGER);
    const graph = count === 0 ? undefined : elementsAt(call, key)?.graph;
    const population = graph && {
      size: graph.size,
      forEach(visit: (name: Slice, detail: undefined) => void): void {
        for (let node = 0; node < graph.size; node++) visit(Slice.from(graph.labelOf(node)), undefined);
      },
      visitRandom(visit: (name: Slice, detail: undefined) => void): void {
        visit(Slice.from(graph.labelOf(call.engine.store.random.below(graph.size))), undefined);
      },
    };
    replyWithSample(call, population, { count, withDetails: false });
  },
});

export const vrange = command({
  ...SLOW,
  syntax: 'VRANGE key start end [count]',
  summary: 'Lists the elements whose names lie in a range, in byte order.',
  since: '8.4.0',
  arity: -4,
  run(call, args) {
    if (args.remaining > 4) throw wrongArity(call.command.shownName);
    const [key, from, to] = args.take(3);
    const count = args.isDone ? -1 : args.integer(INVALID_COUNT);
    const start = boundOf(from, 'start');
    const end = boundOf(to, 'end');
    if (start === '+' || end === '-') throw BOUNDS_REVERSED;
    // No name lies between a name and the same with a zero byte after it.
    const lowest = start.slice(1) + (start[0] === '(' ? '\0' : '');
    const beyond = end === '+' ? undefined : end.slice(1) + (end[0] === '[' ? '\0' : '');
    const names: string[] = [];
    for (const name of elementsAt(call, key)?.namesFrom(lowest) ?? []) {
      if (names.length === count || (beyond !== undefined && name >= beyond)) break;
      names.push(name);
    }
    call.reply.bulks(names);
  },
});

function boundOf(word: Slice, which: 'start' | 'end'): string {
  const bound = word.toString();
  if (/^(?:[-+]$|[[(].)/s.test(bound)) return bound;
  throw new ReplyError(`ERR invalid ${which} range format`);
}
