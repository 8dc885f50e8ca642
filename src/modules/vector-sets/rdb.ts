/**
 * A vector set in an RDB file. The graph is saved with it, so loading measures no distances.
 *
 *     | dimension | count | quantization, M << 8 | flags | [input dimension | matrix] | element ... |
 *     element:  | name | [attributes] | code | how many numbers follow | id | level, version << 24 | layer ... | scale |
 *     layer:    | degree | greatest degree | a neighbour's id ... | [the farthest neighbour] |
 *
 * The scale has the bits of two floats, the range above the norm. The farthest neighbour is a cache of Redis's, which
 * only version 1 of an element has. Redis fills it in for version 0, so that is the one written here.
 */
import { check } from '../../rdb/format.ts';
import type { ModuleReader, ModuleWriter } from '../../rdb/module-format.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Random } from '../../util/random.ts';
import { Elements, type Graph, MAX_M, MIN_M } from './elements.ts';
import { DEFAULT_M, Hnsw, MAX_LEVEL } from './graph/hnsw.ts';
import { Projection } from './projection.ts';
import { MAX_DIMENSION, QUANTIZATIONS, quantizedSpace } from './quantization.ts';

const Flag = { projection: 1, attributes: 2 } as const;
/** An element's id, level and scale, and a layer's two degrees. */
const ELEMENT_NUMBERS = 3;
const LAYER_NUMBERS = 2;
const DAMAGED = 'the graph of a vector set is damaged';

/** The ids of a node's neighbours, by layer. */
type SavedLinks = number[][];

/** `elements` must not change until `onDone` is called. */
export function saveElements(writer: ModuleWriter, elements: Elements, onDone: () => void): void {
  const { graph, attributes, projection } = elements;
  const { space } = graph;
  writer.unsigned(space.dimension);
  writer.unsigned(graph.size);
  writer.unsigned(QUANTIZATIONS.indexOf(space.quantization) | (graph.m << 8));
  writer.unsigned((projection ? Flag.projection : 0) | (attributes.size > 0 ? Flag.attributes : 0));
  if (projection !== undefined) {
    writer.unsigned(projection.inputDimension);
    writer.longString(Slice.of(projection.bytes));
  }
  // The highest id is how Redis knows the number of insertions.
  const firstId = elements.insertions - graph.size + 1;
  const scale = new DataView(new ArrayBuffer(8));
  function* nodes(): Generator<number> {
    for (let node = 0; node < graph.size; node++) yield node;
    onDone();
  }
  writer.each(graph.size, nodes(), (out, node) => {
    const name = graph.labelOf(node);
    const { norm, range, code } = space.encoded(node);
    const links = graph.layers.slice(0, graph.levelOf(node) + 1).map((layer) => layer.neighbours(node));
    out.string(name);
    if (attributes.size > 0) out.string(attributes.get(name) ?? '');
    out.string(Slice.of(code));
    out.unsigned(links.reduce((count, { length }) => count + LAYER_NUMBERS + length, ELEMENT_NUMBERS));
    out.unsigned(firstId + node);
    out.unsigned(links.length - 1);
    for (const [level, neighbours] of links.entries()) {
      out.unsigned(neighbours.length);
      out.unsigned(graph.layers[level].maxDegree);
      for (const neighbour of neighbours) out.unsigned(firstId + neighbour);
    }
    scale.setFloat32(0, range);
    scale.setFloat32(4, norm);
    out.unsigned(scale.getBigUint64(0));
  });
}

export function loadElements(reader: ModuleReader, random: Random): Elements {
  const [dimension, count, settings, flags] = Array.from({ length: 4 }, () => reader.unsigned());
  const quantization = QUANTIZATIONS[settings & 0xff];
  // The first versions had no choice of M, and saved none.
  const m = (settings >> 8) & 0xffff || DEFAULT_M;
  const isSound = dimension > 0 && dimension <= MAX_DIMENSION && count > 0 && m >= MIN_M && m <= MAX_M;
  check(isSound && quantization !== undefined, 'a vector set has an impossible dimension, size, M or quantization');
  const graph: Graph = new Hnsw(quantizedSpace(quantization, dimension), random, m);
  const elements = new Elements(graph, flags & Flag.projection ? loadProjection(reader, dimension) : undefined);
  const nodesById = new Map<number, number>();
  const links: SavedLinks[] = [];
  const scale = new DataView(new ArrayBuffer(8));
  while (graph.size < count) {
    const name = reader.string().toString();
    if (flags & Flag.attributes) elements.setAttributes(name, reader.string().toString() || undefined);
    const code = reader.string().view();
    const { id, layers } = loadNode(reader);
    scale.setBigUint64(0, BigInt(reader.unsigned64()));
    check(code.length === graph.space.codeBytes && elements.list(name) && !nodesById.has(id), DAMAGED);
    check(!graph.isFull, 'a vector set is larger than 4 GB');
    const node = graph.append(name, layers.length - 1);
    graph.space.restore(node, { range: scale.getFloat32(0), norm: scale.getFloat32(4), code });
    nodesById.set(id, node);
    links.push(layers);
    elements.insertions = Math.max(elements.insertions, id, graph.size);
  }
  restoreLinks(graph, links, nodesById);
  return elements;
}

function loadProjection(reader: ModuleReader, dimension: number): Projection {
  const inputs = reader.unsigned();
  const projection = Projection.fromBytes(inputs, dimension, reader.string().view());
  check(inputs <= MAX_DIMENSION && projection !== undefined, 'the projection of a vector set is damaged');
  return projection;
}

/** Reads an element's numbers, up to its scale. */
function loadNode(reader: ModuleReader): { id: number; layers: SavedLinks } {
  let unread = reader.unsigned() - ELEMENT_NUMBERS;
  const id = reader.unsigned();
  const header = reader.unsigned();
  const level = header & 0xff;
  const version = header >>> 24;
  check(level <= MAX_LEVEL && version <= 1, DAMAGED);
  const layers: SavedLinks = [];
  while (layers.length <= level) {
    const degree = reader.unsigned();
    const maxDegree = reader.unsigned();
    check(degree <= maxDegree && maxDegree <= 4 * MAX_M, DAMAGED);
    const ids: number[] = [];
    while (ids.length < degree) ids.push(reader.unsigned());
    layers.push(ids);
    if (version === 1) reader.unsigned64();
    unread -= LAYER_NUMBERS + degree + version;
  }
  check(unread === 0, DAMAGED);
  return { id, layers };
}

/** Redis lets a crowded node have a few more links than there is room for here. Their other ends get new ones. */
function restoreLinks(graph: Graph, links: SavedLinks[], nodesById: ReadonlyMap<number, number>): void {
  for (const ids of links.flat()) {
    for (let i = 0; i < ids.length; i++) ids[i] = nodesById.get(ids[i]) ?? -1;
  }
  const surplus: [node: number, level: number, other: number][] = [];
  for (const [node, layers] of links.entries()) {
    for (const [level, neighbours] of layers.entries()) {
      const layer = graph.layers[level];
      for (const other of neighbours) {
        check(other !== node && links[other]?.[level]?.includes(node) === true, DAMAGED);
        if (other < node) continue;
        check(!layer.areLinked(node, other), DAMAGED);
        if (!layer.hasRoom(other)) surplus.push([node, level, other]);
        else if (!layer.hasRoom(node)) surplus.push([other, level, node]);
        else layer.link(node, other);
      }
    }
  }
  for (const [node, level, other] of surplus) graph.relink(node, level, other);
}
