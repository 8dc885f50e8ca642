/**
 * The simplest vector index: it answers a query by measuring the distance to every vector. That is exact, and the
 * quickest way among a few hundred. `Hnsw` adds a graph to it.
 *
 * Callers know a vector by a *label* of their choice. Inside it is a *node*, the number of its row in the space. Nodes
 * run from 0 with no gaps, since a deletion moves the last into the hole. The row after the last holds the query.
 */
import { NodeHeap, type Ranking } from './node-heap.ts';
import type { Space, Vector } from './space.ts';

export interface Match<Label> {
  readonly label: Label;
  readonly distance: number;
}

export interface SearchOptions<Label> {
  /** Only labels that pass are results. It must not use the index. */
  readonly filter?: (label: Label) => boolean;
  /** How many results a graph search keeps as it goes, if more than are asked for. More is slower, and misses less. */
  readonly ef?: number;
  /** The most steps that a graph search takes. The first reaches its entry, and each other follows a node's links. */
  readonly effort?: number;
  /** Scan every vector, even if there is a graph. */
  readonly isExact?: boolean;
}

/** A Map holds no more entries, and the distance loops index with 32 bits. */
const MAX_NODES = 2 ** 24 - 1;
const MAX_BYTES = 2 ** 32;
const GROWTH = 1.5;
/** A node's entries in `labels` and `nodes`. */
const LABEL_BYTES = 48;

export class FlatIndex<Label, S extends Space = Space> {
  /** By node. */
  protected labels: Label[] = [];
  private nodes = new Map<Label, number>();
  private capacity = 0;

  constructor(readonly space: S) {}

  get size(): number {
    return this.labels.length;
  }

  /** Callers must not add a label to a full index. */
  get isFull(): boolean {
    return this.size >= this.maxSize;
  }

  /** Without what the labels themselves take. */
  get memoryUsage(): number {
    return this.capacity * this.nodeBytes + this.size * LABEL_BYTES;
  }

  nodeOf(label: Label): number | undefined {
    return this.nodes.get(label);
  }

  labelOf(node: number): Label {
    return this.labels[node];
  }

  /** Adds the vector, in place of any that has this label. */
  put(label: Label, vector: Vector): void {
    this.delete(label);
    this.space.write(this.append(label), vector);
  }

  /** Adds a node whose row, and whose links in a graph, the caller will fill. */
  append(label: Label): number {
    const node = this.size;
    if (node + 2 > this.capacity) this.resize(Math.min(Math.floor(node * GROWTH) + 2, this.maxSize + 1));
    this.labels.push(label);
    this.nodes.set(label, node);
    return node;
  }

  delete(label: Label): boolean {
    const node = this.nodes.get(label);
    if (node === undefined) return false;
    this.detach(node);
    this.nodes.delete(label);
    const last = this.size - 1;
    if (node !== last) this.renumber(last, node);
    this.labels.pop();
    if (this.size * GROWTH ** 3 < this.capacity) this.resize(Math.floor(this.size * GROWTH) + 2);
    return true;
  }

  /** Up to `count` matches, nearest first. */
  nearest(query: Vector, count: number, options: SearchOptions<Label> = {}): Match<Label>[] {
    if (this.size === 0 || count === 0) return [];
    return this.toMatches(this.rank(this.stage(query), count, options), count);
  }

  /** The matches no farther than `radius`, nearest first. */
  within(query: Vector, radius: number, options: SearchOptions<Label> = {}): Match<Label>[] {
    if (this.size === 0) return [];
    const ranking = this.rankWithin(this.stage(query), radius, options);
    return this.toMatches(ranking, Infinity).filter(({ distance }) => distance <= radius);
  }

  /** As `nearest`, exactly, among these labels alone: the quick way when a filter leaves few. */
  nearestAmong(query: Vector, count: number, labels: Iterable<Label>): Match<Label>[] {
    if (this.size === 0 || count === 0) return [];
    const row = this.stage(query);
    const best = new NodeHeap();
    for (const label of labels) {
      const node = this.nodes.get(label);
      if (node === undefined) continue;
      const distance = this.space.distance(row, node);
      if (best.admits(distance, count)) best.keep(node, distance, count);
    }
    return this.toMatches(best.toRanking(), count);
  }

  /** Puts a query in the spare row, which it returns. The index must not be empty. */
  stage(query: Vector): number {
    this.space.write(this.size, query);
    return this.size;
  }

  protected get nodeBytes(): number {
    return this.space.rowBytes;
  }

  /** At least the `count` nearest to a row, if there are so many. */
  protected rank(row: number, count: number, { filter }: SearchOptions<Label>): Ranking {
    return this.scan(row, count, Infinity, filter);
  }

  /** At least those within the radius. */
  protected rankWithin(row: number, radius: number, { filter }: SearchOptions<Label>): Ranking {
    return this.scan(row, this.size, radius, filter);
  }

  /** The node is about to be deleted. */
  protected detach(_node: number): void {}

  protected renumber(from: number, to: number): void {
    this.space.move(from, to);
    this.labels[to] = this.labels[from];
    this.nodes.set(this.labels[to], to);
  }

  protected resize(capacity: number): void {
    this.space.resize(capacity);
    this.capacity = capacity;
  }

  /** For a new index over a clone of the other's space. */
  protected copyLabels(other: FlatIndex<Label, S>): void {
    this.labels = other.labels.slice();
    this.nodes = new Map(other.nodes);
    this.capacity = other.capacity;
  }

  private get maxSize(): number {
    return Math.min(MAX_NODES, Math.floor(MAX_BYTES / this.nodeBytes) - 1);
  }

  private scan(row: number, count: number, radius: number, filter: SearchOptions<Label>['filter']): Ranking {
    const { space, labels } = this;
    const best = new NodeHeap();
    for (let node = 0; node < labels.length; node++) {
      const distance = space.distance(row, node);
      if (distance > radius || !best.admits(distance, count)) continue;
      if (filter === undefined || filter(labels[node])) best.keep(node, distance, count);
    }
    return best.toRanking();
  }

  /** Equal distances go by node, which is the order of insertion until something is deleted. */
  private toMatches({ nodes, distances }: Ranking, count: number): Match<Label>[] {
    let end = Math.min(count, nodes.length);
    while (end < nodes.length && distances[end] === distances[end - 1]) end++;
    return nodes
      .slice(0, end)
      .map((_, rank) => rank)
      .sort((a, b) => distances[a] - distances[b] || nodes[a] - nodes[b])
      .slice(0, count)
      .map((rank) => ({ label: this.labels[nodes[rank]], distance: distances[rank] }));
  }
}
