/**
 * The index of a VECTOR field. The structures are those of the vector sets: a scan of all for FLAT, and a graph for HNSW.
 * This file adds that a JSON document may have several vectors, and is then as near as its nearest.
 */
import type { Random } from '../../../util/random.ts';
import { FlatIndex, type Match } from '../../vector-sets/graph/flat-index.ts';
import { FloatSpace } from '../../vector-sets/graph/float-space.ts';
import { Hnsw } from '../../vector-sets/graph/hnsw.ts';
import type { VectorOptions } from '../schema/schema.ts';
import type { Document } from './documents.ts';

/** One of a document's vectors. It names the document and not its id, so renumbering leaves the graph alone. */
interface Label {
  readonly document: Document;
}

/** From a document's id to its distance, nearest first. */
export type Distances = Map<number, number>;

const LABEL_BYTES = 130;

export class VectorIndex {
  private readonly vectors: FlatIndex<Label>;
  private readonly labels = new Map<Document, Label[]>();

  constructor(
    private readonly options: VectorOptions,
    random: Random,
  ) {
    const { dimension, metric, type, algorithm, m } = options;
    const space = new FloatSpace(dimension, metric, type === 'FLOAT64' ? Float64Array : Float32Array);
    this.vectors = algorithm === 'FLAT' ? new FlatIndex(space) : new Hnsw(space, random, m);
  }

  get size(): number {
    return this.labels.size;
  }

  get bytes(): number {
    return this.vectors.memoryUsage + this.vectors.size * LABEL_BYTES;
  }

  /** False if the index became full. The document must then be removed. */
  add(document: Document, vectors: readonly (readonly number[])[]): boolean {
    const labels = vectors.map(() => ({ document }));
    this.labels.set(document, labels);
    for (const [i, label] of labels.entries()) {
      if (this.vectors.isFull) return false;
      if (this.vectors instanceof Hnsw) this.vectors.put(label, vectors[i], this.options.efConstruction);
      else this.vectors.put(label, vectors[i]);
    }
    return true;
  }

  remove(document: Document): void {
    for (const label of this.labels.get(document) ?? []) this.vectors.delete(label);
    this.labels.delete(document);
  }

  /** Through the graph, if there is one. Only documents in `among` are results, if that is given. */
  nearest(query: readonly number[], count: number, ef: number, among?: ReadonlySet<Document>): Distances {
    const options = among ? { ef, filter: ({ document }: Label) => among.has(document) } : { ef };
    return this.firstDocuments(count, (wanted) => this.vectors.nearest(query, wanted, options));
  }

  /** Exact: it measures the distance to each of them. */
  nearestAmong(query: readonly number[], count: number, documents: readonly Document[]): Distances {
    const labels = documents.flatMap((document) => this.labels.get(document) ?? []);
    return this.firstDocuments(count, (wanted) => this.vectors.nearestAmong(query, wanted, labels));
  }

  /** A graph search looks `epsilon` of the radius farther, where it may find a way back in. */
  within(query: readonly number[], radius: number, epsilon: number): Distances {
    const matches = this.vectors.within(query, radius * (1 + epsilon), { ef: this.options.efRuntime });
    const inside = matches.filter(({ distance }) => this.rounded(distance) <= this.rounded(radius));
    return this.byDocument(inside, Infinity);
  }

  /** The nearest vectors may be of fewer documents than are wanted, and the search then asks for more. */
  private firstDocuments(count: number, search: (wanted: number) => Match<Label>[]): Distances {
    for (let wanted = Math.min(count, this.vectors.size); ; wanted *= 4) {
      const matches = search(wanted);
      const distances = this.byDocument(matches, count);
      if (distances.size === count || matches.length < wanted || wanted >= this.vectors.size) return distances;
    }
  }

  private byDocument(matches: readonly Match<Label>[], count: number): Distances {
    const distances: Distances = new Map();
    for (const { label, distance } of matches) {
      const { id } = label.document;
      if (distances.size < count && !distances.has(id)) distances.set(id, this.rounded(distance));
    }
    return distances;
  }

  private rounded(distance: number): number {
    return this.options.type === 'FLOAT64' ? distance : Math.fround(distance);
  }
}
