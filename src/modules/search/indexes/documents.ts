/**
 * The *document table*. An index knows a key by a number, its id, since lists of small ascending numbers are compact and
 * quick to intersect. A key that changes gets a new id, higher than all others, so every list grows only at its end.
 *
 * The old id is then *dead*. It stays in the lists for a while, and queries skip it. When most ids are dead, the
 * living are renumbered from 1, in the same order.
 */
import { ChurnMap } from '../../../util/churn-map.ts';
import type { Value } from '../aggregation/values.ts';
import type { Language } from '../text/languages.ts';
import type { PostingList } from './postings.ts';

/** Gives an id's new number, or 0 for a dead one. */
export type Renumbering = (id: number) => number;

const TOLERATED_DEAD_IDS = 1024;

export class Document {
  id = 0;
  /** Its words, and the count of its commonest term. Each word counts by the weight of its field. */
  length = 0;
  maxFrequency = 0;
  /** The *forward index*: the lists that it is in, which must hear when it leaves. */
  lists: PostingList[] = [];
  /** The values of the SORTABLE fields, so that sorting need not open the key. */
  sortValues: Value[] | undefined = undefined;
  /** What it takes in all the index's structures, apart from vectors. */
  bytes = 0;

  constructor(
    readonly key: string,
    readonly language: Language,
    readonly score: number,
    readonly payload: string | undefined,
  ) {}
}

export class DocumentTable {
  /** No document has the id 0. */
  byId: (Document | undefined)[] = [undefined];
  readonly byKey = new ChurnMap<string, Document>();
  size = 0;
  totalLength = 0;
  postings = 0;
  bytes = 0;
  /** The renumbering that only drops the dead. */
  readonly survivors: Renumbering = (id) => (this.byId[id] === undefined ? 0 : id);

  get maxId(): number {
    return this.byId.length - 1;
  }

  get isMostlyDead(): boolean {
    return this.maxId > 2 * this.size + TOLERATED_DEAD_IDS;
  }

  /** Gives it an id. It takes the key's place, but an older document of that key lives until it is removed. */
  add(document: Document): void {
    document.id = this.byId.push(document) - 1;
    this.byKey.set(document.key, document);
  }

  /** Adds an indexed document to the totals, or with -1 takes it out. */
  tally({ length, lists, bytes }: Document, sign: 1 | -1): void {
    this.size += sign;
    this.totalLength += sign * length;
    this.postings += sign * lists.length;
    this.bytes += sign * bytes;
  }

  remove(document: Document): void {
    this.byId[document.id] = undefined;
    if (this.byKey.get(document.key) === document) this.byKey.delete(document.key);
    this.tally(document, -1);
  }

  renumber(): Renumbering {
    const newIds = new Int32Array(this.byId.length);
    const living: (Document | undefined)[] = [undefined];
    for (const document of this.byId) {
      if (document === undefined) continue;
      newIds[document.id] = living.length;
      document.id = living.push(document) - 1;
    }
    this.byId = living;
    return (id) => newIds[id];
  }
}
