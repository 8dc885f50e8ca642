/** Nodes with their distances from a query, nearest first. */
export interface Ranking {
  readonly nodes: number[];
  readonly distances: number[];
}

/** A binary heap of nodes with the greatest key on top. With negated distances for keys, the nearest is on top. */
export class NodeHeap {
  size = 0;
  private readonly nodes: number[] = [];
  private readonly keys: number[] = [];

  get topKey(): number {
    return this.keys[0];
  }

  push(node: number, key: number): void {
    const { nodes, keys } = this;
    let at = this.size++;
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent] < key; at = parent, parent = (at - 1) >> 1) {
      nodes[at] = nodes[parent];
      keys[at] = keys[parent];
    }
    nodes[at] = node;
    keys[at] = key;
  }

  pop(): number {
    const top = this.nodes[0];
    const last = --this.size;
    this.replaceTop(this.nodes[last], this.keys[last]);
    return top;
  }

  /** Whether a node with this key would be among the `limit` least. */
  admits(key: number, limit: number): boolean {
    return this.size < limit || key < this.keys[0];
  }

  /** Adds a node that it admits, in place of the greatest if there are `limit` already. */
  keep(node: number, key: number, limit: number): void {
    if (this.size < limit) this.push(node, key);
    else this.replaceTop(node, key);
  }

  /** Empties the heap. */
  toRanking(): Ranking {
    const nodes: number[] = [];
    const distances: number[] = [];
    while (this.size > 0) {
      distances.push(this.topKey);
      nodes.push(this.pop());
    }
    return { nodes: nodes.reverse(), distances: distances.reverse() };
  }

  private replaceTop(node: number, key: number): void {
    const { nodes, keys, size } = this;
    let at = 0;
    for (let child = 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && keys[child + 1] > keys[child]) child++;
      if (keys[child] <= key) break;
      nodes[at] = nodes[child];
      keys[at] = keys[child];
    }
    nodes[at] = node;
    keys[at] = key;
  }
}
