/**
 * A Hierarchical Navigable Small World graph (Malkov and Yashunin, 2016), which finds the vectors nearest to a query
 * after measuring only a few thousand, however many there are. It may miss one; the share it finds is its *recall*.
 *
 * Each vector is a node, linked to some that are near it. A search walks the links toward the query. On one graph that
 * would take many short steps, so there are layers, as in a skiplist: the bottom one has every node, and each one above
 * has a random 1/M of those below, whose links are therefore longer.
 *
 *     layer 2   a ----------------------- f
 *     layer 1   a ------- c ------------- f ------- h
 *     layer 0   a -- b -- c -- d -- e --- f -- g -- h
 *
 * A search starts at the top, walks to the nearest node there, and goes on from that node on the layer below. A walk
 * that only ever stepped closer would end in the first dead end, so on the bottom layer it is a beam search: it keeps
 * the best `ef` nodes seen, and follows the links of each until none improves on them. An insertion is a search for the
 * new vector, whose results are the candidates for its links (linking.ts).
 *
 * In the paper a link goes one way. Here, as in Redis's vector sets, it goes both ways, so a node knows all that point
 * at it. A deletion can then take the node out and mend the hole, where other indexes leave a tombstone.
 */
import type { Random } from '../../../util/random.ts';
import { FlatIndex, type SearchOptions } from './flat-index.ts';
import { Layer } from './layer.ts';
import { Linker } from './linking.ts';
import { NodeHeap, type Ranking } from './node-heap.ts';
import type { Space, Vector } from './space.ts';

export const DEFAULT_M = 16;
export const DEFAULT_EF_CONSTRUCTION = 200;
export const MAX_LEVEL = 16;
/** The first beam of a range query. */
const RANGE_EF = 32;
const MAX_MARK = 0xffff;

export class Hnsw<Label, S extends Space = Space> extends FlatIndex<Label, S> {
  /** A node has up to M links on an upper layer, and twice as many on the bottom one. */
  readonly m: number;
  /** From the bottom up. */
  layers: Layer[];
  /** A node is visited if its mark is the current one, so a search starts with nothing to clear. */
  private marks = new Uint16Array(0);
  private mark = 0;

  constructor(
    space: S,
    private readonly random: Random,
    m: number = DEFAULT_M,
  ) {
    super(space);
    this.m = Math.max(m, 2);
    this.layers = [new Layer(2 * this.m, true)];
  }

  override get memoryUsage(): number {
    let bytes = super.memoryUsage;
    for (let level = 1; level < this.layers.length; level++) bytes += this.layers[level].cells.byteLength;
    return bytes;
  }

  /** The highest layer that the node is on. */
  levelOf(node: number): number {
    return this.layers.findLastIndex((layer) => layer.has(node));
  }

  override put(label: Label, vector: Vector, efConstruction: number = DEFAULT_EF_CONSTRUCTION): void {
    this.delete(label);
    let level = 0;
    while (level < MAX_LEVEL && this.random.below(this.m) === 0) level++;
    const top = this.layers.length - 1;
    let entry = this.layers[top].anyNode;
    const node = this.append(label, level);
    this.space.write(node, vector);
    if (node === 0) return;
    entry = this.descend(node, entry, top, level);
    for (let at = Math.min(level, top); at >= 0; at--) {
      const candidates = this.searchLayer(this.layers[at], node, entry, Math.max(efConstruction, this.m));
      this.linker(at).connect(node, candidates);
      entry = candidates.nodes[0];
    }
  }

  override append(label: Label, level = 0): number {
    const node = super.append(label);
    for (let at = 0; at <= level; at++) {
      this.layers[at] ??= new Layer(this.m, false);
      this.layers[at].add(node);
    }
    return node;
  }

  /** Finds more links on one layer for a node that has too few, by a search from another node of that layer. */
  relink(node: number, level: number, entry: number): void {
    this.linker(level).connect(node, this.searchLayer(this.layers[level], node, entry, 4 * this.m));
  }

  clone(): Hnsw<Label, S> {
    const copy = new Hnsw<Label, S>(this.space.clone(), this.random, this.m);
    copy.copyLabels(this);
    copy.layers = this.layers.map((layer) => layer.clone());
    copy.marks = new Uint16Array(this.marks.length);
    return copy;
  }

  protected override get nodeBytes(): number {
    return super.nodeBytes + (2 * this.m + 1) * Int32Array.BYTES_PER_ELEMENT + Uint16Array.BYTES_PER_ELEMENT;
  }

  protected override rank(row: number, count: number, options: SearchOptions<Label>): Ranking {
    const ef = Math.max(count, options.ef ?? 0);
    const mayScan = (options.effort ?? Infinity) >= Math.min(ef, this.size);
    if (options.isExact || (mayScan && this.isScanQuicker(ef))) return super.rank(row, count, options);
    const top = this.layers.length - 1;
    return this.searchLayer(this.layers[0], row, this.descend(row, this.layers[top].anyNode, top, 0), ef, options);
  }

  /** Widens the beam until most of it lies outside the radius. */
  protected override rankWithin(row: number, radius: number, options: SearchOptions<Label>): Ranking {
    for (let ef = Math.max(RANGE_EF, options.ef ?? 0); !options.isExact && !this.isScanQuicker(ef); ef *= 4) {
      const ranking = this.rank(row, ef, options);
      if (!(ranking.distances[ef >> 1] <= radius)) return ranking;
    }
    return super.rankWithin(row, radius, options);
  }

  protected override detach(node: number): void {
    const orphans = this.layers.slice(0, this.levelOf(node) + 1).map((layer) => layer.remove(node));
    while (this.layers[this.layers.length - 1].isSpent) this.layers.pop();
    for (let level = Math.min(orphans.length, this.layers.length) - 1; level >= 0; level--) {
      for (const wanting of this.linker(level).mend(orphans[level])) this.relink(wanting, level, orphans[level][0]);
    }
  }

  protected override renumber(from: number, to: number): void {
    super.renumber(from, to);
    for (const layer of this.layers) if (layer.has(from)) layer.renumber(from, to);
  }

  protected override resize(capacity: number): void {
    super.resize(capacity);
    this.layers[0].resize(capacity);
    this.marks = new Uint16Array(capacity);
  }

  /** A beam search measures several nodes for each that it keeps, and in no order that a cache likes. */
  private isScanQuicker(ef: number): boolean {
    return this.size <= ef * 4;
  }

  private linker(level: number): Linker {
    return new Linker(this.space, this.layers[level], this.m);
  }

  /** Walks greedily toward a row on each layer from `top` to the one above `level`, and returns where it ends. */
  private descend(row: number, entry: number, top: number, level: number): number {
    let node = entry;
    for (let at = top; at > level; at--) node = this.searchLayer(this.layers[at], row, node, 1).nodes[0];
    return node;
  }

  /** The beam search. Nodes that fail the filter are no results, but it walks through them. */
  private searchLayer(layer: Layer, row: number, entry: number, ef: number, options?: SearchOptions<Label>): Ranking {
    const { space, marks, labels } = this;
    const { cells } = layer;
    const filter = options?.filter;
    const mark = this.nextMark();
    const best = new NodeHeap();
    const frontier = new NodeHeap();
    const entryDistance = space.distance(row, entry);
    marks[entry] = mark;
    frontier.push(entry, -entryDistance);
    if (filter === undefined || filter(labels[entry])) best.push(entry, entryDistance);
    const effort = options?.effort ?? Infinity;
    for (let steps = 1; steps < effort && frontier.size > 0; steps++) {
      if (best.size >= ef && -frontier.topKey > best.topKey) break;
      const start = layer.offsetOf(frontier.pop());
      for (let at = start + cells[start]; at > start; at--) {
        const node = cells[at];
        if (marks[node] === mark) continue;
        marks[node] = mark;
        const distance = space.distance(row, node);
        if (!best.admits(distance, ef)) continue;
        frontier.push(node, -distance);
        if (filter === undefined || filter(labels[node])) best.keep(node, distance, ef);
      }
    }
    return best.toRanking();
  }

  private nextMark(): number {
    if (this.mark === MAX_MARK) {
      this.marks.fill(0);
      this.mark = 0;
    }
    return ++this.mark;
  }
}
