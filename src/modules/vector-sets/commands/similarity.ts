/** VSIM, the query that vector sets exist for. */
import type { Args } from '../../../engine/args.ts';
import { command } from '../../../engine/command.ts';
import type { Reply } from '../../../protocol/reply.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import type { ElementsView } from '../elements.ts';
import { Filter } from '../filter/filter.ts';
import type { Match } from '../graph/flat-index.ts';
import { COMMON, dimensionMismatch, elementsAt, project, readEf, readVector, similarityAt } from './shared.ts';

const NO_SUCH_ELEMENT = new ReplyError('ERR element not found in set');
const INVALID_COUNT = new ReplyError('ERR invalid COUNT');
const INVALID_EPSILON = new ReplyError('ERR invalid EPSILON');
const INVALID_FILTER_EF = new ReplyError('ERR invalid FILTER-EF');
const SYNTAX = new ReplyError('ERR syntax error in VSIM command');
/** Without FILTER-EF, a filtered search gives up after this many nodes for each result asked for. */
const EFFORT_PER_RESULT = 100;

interface Query {
  count: number;
  ef: number;
  /** The most by which a result's similarity may fall short of 1. */
  epsilon: number;
  filter?: Filter;
  filterEf?: number;
  isExact?: boolean;
  withScores?: boolean;
  withAttributes?: boolean;
}

export const vsim = command({
  ...COMMON,
  syntax:
    'VSIM key (ELE element | FP32 bytes | VALUES count value [value ...]) [WITHSCORES] [WITHATTRIBS] [COUNT count] ' +
    '[EPSILON delta] [EF effort] [FILTER expression] [FILTER-EF effort] [TRUTH] [NOTHREAD]',
  summary: 'Lists the elements that are most similar to a vector or to an element.',
  arity: -4,
  flags: ['readonly'],
  run(call, args) {
    const elements = elementsAt(call, args.next());
    if (elements === undefined) return call.reply.array(0);
    const vector = readTarget(args, elements);
    const query = readQuery(args);
    writeMatches(call.reply, search(elements, vector, query), elements, query);
  },
});

function readTarget(args: Args, { graph, projection }: ElementsView): Float32Array {
  if (args.accept('ELE')) {
    const node = graph.nodeOf(args.next().toString());
    if (node === undefined) throw NO_SUCH_ELEMENT;
    return graph.space.read(node);
  }
  const vector = readVector(args);
  if (vector.length === graph.space.dimension) return vector;
  if (projection === undefined) throw dimensionMismatch(vector, graph.space.dimension);
  return project(vector, projection);
}

function readQuery(args: Args): Query {
  const query: Query = { count: 10, ef: 100, epsilon: 2 };
  while (!args.isDone) {
    if (args.accept('WITHSCORES')) query.withScores = true;
    else if (args.accept('WITHATTRIBS')) query.withAttributes = true;
    else if (args.accept('TRUTH')) query.isExact = true;
    else if (args.accept('COUNT', 1)) query.count = args.integerIn(1, undefined, INVALID_COUNT);
    else if (args.accept('EPSILON', 1)) query.epsilon = readEpsilon(args);
    else if (args.accept('EF', 1)) query.ef = readEf(args);
    else if (args.accept('FILTER-EF', 1)) query.filterEf = args.integerIn(1, undefined, INVALID_FILTER_EF);
    else if (args.accept('FILTER', 1)) query.filter = new Filter(args.next().toString());
    else if (!args.accept('NOTHREAD')) throw SYNTAX;
  }
  return query;
}

function readEpsilon(args: Args): number {
  const epsilon = args.double(INVALID_EPSILON);
  if (epsilon <= 0) throw INVALID_EPSILON;
  return Math.fround(epsilon);
}

function search({ graph, attributes }: ElementsView, vector: Float32Array, query: Query): Match<string>[] {
  const { count, ef, epsilon, filter, filterEf = count * EFFORT_PER_RESULT, isExact } = query;
  const passes = (name: string): boolean => {
    const json = attributes.get(name);
    return json !== undefined && filter?.matches(json) === true;
  };
  const matches = graph.nearest(vector, count, { ef, isExact, filter: filter && passes, effort: filter && filterEf });
  // The search has left the query in the row after the last node's.
  return matches
    .map(({ label }) => ({ label, distance: graph.space.roundedDistance(graph.size, graph.nodeOf(label) as number) }))
    .filter(({ distance }) => !(distance / 2 > epsilon))
    .sort((a, b) => a.distance - b.distance);
}

function writeMatches(reply: Reply, matches: Match<string>[], { attributes }: ElementsView, query: Query): void {
  const details = Number(query.withScores === true) + Number(query.withAttributes === true);
  const isMap = reply.protocol === 3 && details > 0;
  if (isMap) reply.map(matches.length);
  else reply.array(matches.length * (1 + details));
  for (const { label, distance } of matches) {
    reply.bulk(label);
    if (isMap && details === 2) reply.array(2);
    if (query.withScores) reply.double(similarityAt(distance));
    if (query.withAttributes) reply.bulk(attributes.get(label));
  }
}
