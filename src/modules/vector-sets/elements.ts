/**
 * What a vector set holds. Like a sorted set it is two indexes over the same elements: a graph that finds them by
 * similarity, and a B+ tree that lists their names in order. An element may also have *attributes*, a JSON text for
 * filters to test. Names and attributes are byte strings.
 */
import { BTree } from '../../structures/btree.ts';
import type { Hnsw } from './graph/hnsw.ts';
import type { Projection } from './projection.ts';
import type { QuantizedSpace } from './quantization.ts';

export const MIN_M = 4;
export const MAX_M = 4096;
/** What a string takes beyond its characters, with its place in the tree or the map. */
const STRING_BYTES = 56;

export type Graph = Hnsw<string, QuantizedSpace>;

/** The parts of a graph that leave its elements as they are. */
export type GraphView = Pick<Graph, 'size' | 'm' | 'isFull' | 'nodeOf' | 'labelOf' | 'levelOf' | 'nearest'> & {
  readonly layers: readonly Pick<Graph['layers'][number], 'neighbours'>[];
  readonly space: Pick<QuantizedSpace, 'dimension' | 'quantization' | 'read' | 'encoded' | 'roundedDistance'>;
};

export interface ElementsView {
  readonly graph: GraphView;
  readonly projection: Projection | undefined;
  readonly attributes: ReadonlyMap<string, string>;
  /** How many vectors were ever put in. Redis numbers its nodes so. */
  readonly insertions: number;
  namesFrom(lowest: string): Iterable<string>;
}

export class Elements implements ElementsView {
  attributes = new Map<string, string>();
  insertions = 0;
  /** What the names and attributes take. */
  heapBytes = 0;
  private names = new BTree<string, undefined>(undefined, (a, b) => (a < b ? -1 : a > b ? 1 : 0));

  constructor(
    readonly graph: Graph,
    readonly projection: Projection | undefined,
  ) {}

  get memoryUsage(): number {
    return this.graph.memoryUsage + this.heapBytes + (this.projection?.matrix.byteLength ?? 0);
  }

  namesFrom(lowest: string): Iterable<string> {
    return this.names.keys(lowest);
  }

  /** Says whether the element is new. The vector has been projected already. */
  put(name: string, vector: Float32Array, ef?: number): boolean {
    this.graph.put(name, vector, ef);
    this.insertions++;
    return this.list(name);
  }

  /** Enters the name of a node of the graph, and says whether it is new. */
  list(name: string): boolean {
    const isNew = this.names.set(name, undefined);
    if (isNew) this.heapBytes += name.length + STRING_BYTES;
    return isNew;
  }

  delete(name: string): void {
    this.graph.delete(name);
    this.names.delete(name);
    this.heapBytes -= name.length + STRING_BYTES;
    this.setAttributes(name, undefined);
  }

  setAttributes(name: string, json: string | undefined): void {
    const old = this.attributes.get(name);
    if (old !== undefined) this.heapBytes -= old.length + STRING_BYTES;
    if (json === undefined) {
      this.attributes.delete(name);
    } else {
      this.attributes.set(name, json);
      this.heapBytes += json.length + STRING_BYTES;
    }
  }

  clone(): Elements {
    const copy = new Elements(this.graph.clone(), this.projection);
    copy.attributes = new Map(this.attributes);
    copy.insertions = this.insertions;
    copy.heapBytes = this.heapBytes;
    copy.names = this.names.clone();
    return copy;
  }
}
