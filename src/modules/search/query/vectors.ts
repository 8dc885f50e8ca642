/** The vector clauses of a query: checking their options, and choosing how to search. */
import { upperCase } from '../../../util/bytes/text.ts';
import { numberIn } from '../arguments.ts';
import { badQuery, searchError } from '../errors.ts';
import type { Document } from '../indexes/documents.ts';
import type { Distances, VectorIndex } from '../indexes/vector-index.ts';
import { blobBytes, unpack } from '../schema/element-types.ts';
import type { VectorOptions } from '../schema/schema.ts';
import type { VectorQuery } from './syntax.ts';

/**
 * A filter that leaves fewer documents than this, or than this share of all, is applied first, and what is left is
 * measured. A graph search would spend its steps on documents that fail.
 */
const FEW_DOCUMENTS = 2000;
const SMALL_SHARE = 0.1;

export class VectorSearch {
  private readonly vector: readonly number[];
  private readonly options: VectorOptions;
  private ef: number;
  private epsilon: number;
  private policy: string | undefined = undefined;

  /** Throws a ReplyError for an option that is unknown, or that does not apply. */
  constructor(private readonly query: VectorQuery) {
    const { blob, field, kind, limit } = query;
    this.options = field.vector as VectorOptions;
    const size = blobBytes(this.options);
    const fault = 'Error parsing vector similarity query:';
    if (blob.length !== size) {
      throw badQuery(
        `${fault} query vector blob size (${blob.length}) does not match index's expected size (${size}).`,
      );
    }
    if (kind === 'within' && limit < 0) throw badQuery(`${fault} negative radius (${limit}) given in a range query`);
    this.vector = unpack(blob, this.options.type);
    this.ef = this.options.efRuntime;
    this.epsilon = this.options.algorithm === 'HNSW' ? this.options.epsilon : 0;
    const given = new Set<string>();
    for (const [name, value] of query.tuning) {
      if (given.has(upperCase(name))) refuse('Parameter was specified twice');
      given.add(upperCase(name));
      this.tune(upperCase(name), value);
    }
    if (this.policy !== 'ADHOC_BF') return;
    if (given.has('BATCH_SIZE')) refuse("'batch size' is irrelevant for 'ADHOC_BF' policy");
    if (given.has('EF_RUNTIME')) refuse("'EF_RUNTIME' is irrelevant for 'ADHOC_BF' policy");
  }

  within(index: VectorIndex): Distances {
    return index.within(this.vector, this.query.limit, this.epsilon);
  }

  nearest(index: VectorIndex, candidates: readonly Document[] | undefined): Distances {
    const { vector, query, ef, policy, options } = this;
    if (candidates === undefined) return index.nearest(vector, query.limit, ef);
    const areFew = candidates.length < Math.max(FEW_DOCUMENTS, index.size * SMALL_SHARE);
    const filtersFirst = policy === undefined ? areFew || options.algorithm === 'FLAT' : policy === 'ADHOC_BF';
    if (filtersFirst) return index.nearestAmong(vector, query.limit, candidates);
    return index.nearest(vector, query.limit, ef, new Set(candidates));
  }

  private tune(name: string, text: string): void {
    const { query, options } = this;
    const value = numberIn(text) ?? 0;
    const count = (): number => (Number.isInteger(value) && value > 0 ? value : refuse('Invalid value was given'));
    if (name === 'HYBRID_POLICY' || name === 'BATCH_SIZE') {
      if (query.children.length === 0) refuse('hybrid query attributes were sent for a non-hybrid query');
      if (name === 'BATCH_SIZE') this.ef = Math.max(this.ef, count());
      else
        this.policy = /^(ADHOC_BF|BATCHES)$/i.test(text) ? upperCase(text) : refuse('invalid hybrid policy was given');
    } else if (options.algorithm === 'HNSW' && name === 'EF_RUNTIME' && query.kind === 'nearest') {
      this.ef = count();
    } else if (options.algorithm === 'HNSW' && name === 'EPSILON') {
      if (query.kind !== 'within') refuse('range query attributes were sent for a non-range query');
      this.epsilon = value > 0 ? value : refuse('Invalid value was given');
    } else {
      refuse('Invalid option');
    }
  }
}

function refuse(reason: string): never {
  throw searchError('OPTION_INVALID', `Error parsing vector similarity parameters: ${reason}`);
}
