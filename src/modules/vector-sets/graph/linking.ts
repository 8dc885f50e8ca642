/**
 * Which nodes of an HNSW layer are linked. Searches are only as good as these choices.
 *
 * A node's nearest neighbours often lie all on one side of it, and links to them would lead nowhere else. So a new node
 * passes over a candidate that is nearer to one of its links than to itself: a search gets there through that link.
 * This is the paper's neighbour selection heuristic, and it is what keeps the bridges between clusters.
 *
 * A full node makes room by dropping a link, and since links go both ways, that could cut the graph in two. So it drops
 * only a side of a triangle, whose ends stay two steps apart.
 */
import type { Layer } from './layer.ts';
import { NodeHeap, type Ranking } from './node-heap.ts';
import type { Space } from './space.ts';

export class Linker {
  /** A node with fewer links is hard to find, so it takes what links it can get, and is not made to give one up. */
  private readonly minDegree: number;

  constructor(
    private readonly space: Space,
    private readonly layer: Layer,
    private readonly m: number,
  ) {
    this.minDegree = Math.ceil(m / 2);
  }

  /** Gives a node up to M links among the candidates. It gets at least one, if there is a candidate. */
  connect(node: number, { nodes, distances }: Ranking): void {
    const { layer, space } = this;
    const chosen = layer.neighbours(node);
    const isNew = (other: number): boolean => other !== node && !layer.areLinked(node, other);
    for (let i = 0; i < nodes.length && chosen.length < this.m; i++) {
      let covering = 0;
      while (covering < chosen.length && !(space.distance(nodes[i], chosen[covering]) < distances[i])) covering++;
      if (covering < chosen.length || !isNew(nodes[i]) || !this.makeRoom(nodes[i], distances[i])) continue;
      layer.link(node, nodes[i]);
      chosen.push(nodes[i]);
    }
    for (let i = 0; i < nodes.length && layer.degree(node) < this.minDegree; i++) {
      if (!isNew(nodes[i])) continue;
      if (!this.makeRoom(nodes[i], -Infinity)) this.takeOverLink(node, nodes[i]);
      layer.link(node, nodes[i]);
    }
  }

  /**
   * Joins up the neighbours of a deleted node, so that the paths that led through it still exist: each is linked to
   * one that comes before it. Returns those that are left with too few links.
   */
  mend(orphans: readonly number[]): number[] {
    const { layer } = this;
    const earlier = new Set<number>();
    for (const [i, orphan] of orphans.entries()) {
      if (i > 0 && !layer.neighbours(orphan).some((other) => earlier.has(other))) {
        const { nodes } = this.rank(orphan, earlier);
        const partner =
          nodes.find((other) => layer.hasRoom(other)) ??
          nodes.find((other) => this.makeRoom(other, -Infinity)) ??
          this.dropBestLinked(nodes[0]);
        layer.link(orphan, partner);
      }
      earlier.add(orphan);
    }
    return orphans.filter((orphan) => layer.degree(orphan) < this.minDegree);
  }

  /** The last resort, which alone may cut the graph: unlinks a node from the neighbour that has the most links. */
  private dropBestLinked(node: number): number {
    const { layer } = this;
    const richest = layer.neighbours(node).reduce((a, b) => (layer.degree(b) > layer.degree(a) ? b : a));
    layer.unlink(node, richest);
    return node;
  }

  /** Sees that the node has room for a link, if need be by dropping one that is no shorter than `length`. */
  private makeRoom(node: number, length: number): boolean {
    const { layer } = this;
    if (layer.hasRoom(node)) return true;
    const { nodes, distances } = this.rank(node, layer.neighbours(node));
    for (let i = nodes.length - 1; i >= 0 && distances[i] >= length; i--) {
      const far = nodes[i];
      if (layer.degree(far) <= this.minDegree || !nodes.some((third) => layer.areLinked(far, third))) continue;
      layer.unlink(node, far);
      return true;
    }
    return false;
  }

  /** Frees a place at a full node that can spare no link. The link's other end gets `node`, which will lead on. */
  private takeOverLink(node: number, full: number): void {
    const { layer } = this;
    const [other] = this.rank(node, layer.neighbours(full)).nodes;
    layer.unlink(full, other);
    if (!layer.areLinked(node, other)) layer.link(node, other);
  }

  private rank(node: number, others: Iterable<number>): Ranking {
    const heap = new NodeHeap();
    for (const other of others) heap.push(other, this.space.distance(node, other));
    return heap.toRanking();
  }
}
