/**
 * Turns a query's tree into iterators over one index. Here a word finds its posting list, and a pattern the terms that
 * it stands for. A clause that can match nothing has no iterator, which often spares its parent one too.
 */
import { type Area, cover, distanceWithin } from '../../../structures/geo-search.ts';
import { decode, isOnMap } from '../../../structures/geohash.ts';
import type { Document } from '../indexes/documents.ts';
import type { Lexicon } from '../indexes/lexicon.ts';
import type { PostingList } from '../indexes/postings.ts';
import type { SearchIndex } from '../indexes/search-index.ts';
import type { Distances, VectorIndex } from '../indexes/vector-index.ts';
import { Intersection, Negation, Optional, Union } from '../iterators/boolean.ts';
import { type Deadline, type DocumentIterator, END } from '../iterators/iterator.ts';
import { EveryIterator, ListIterator, RangeIterator, TermIterator } from '../iterators/leaves.ts';
import { setting } from '../options.lazy.ts';
import type { Field } from '../schema/schema.ts';
import { isMarked, Mark } from '../text/languages.ts';
import { forEachNear, forEachWithPrefix, MAX_FUZZY_BYTES, wildcardMatches } from '../text/patterns.ts';
import {
  type Branch,
  commonFields,
  METRES,
  type NumericRange,
  type Pattern,
  type QueryNode,
  type Radius,
  type Term,
  type VectorQuery,
} from './syntax.ts';
import { VectorSearch } from './vectors.ts';

/** What the command says of the whole query. */
export interface PlanOptions {
  readonly fields: readonly Field[] | undefined;
  readonly slop: number | undefined;
  readonly isInOrder: boolean;
}

type Planned = DocumentIterator | undefined;

export class Planner {
  /** What each vector clause found. Planning the query again, to see how a document matched, searches no second time. */
  readonly distances = new Map<VectorQuery, Distances>();
  /** A pattern stood for more terms than are allowed. */
  isTruncated = false;

  constructor(
    readonly index: SearchIndex,
    private readonly options: PlanOptions,
    private readonly deadline: Deadline,
  ) {}

  plan(node: QueryNode): Planned {
    const iterator = this.iteratorFor(node);
    if (iterator !== undefined && node.weight !== undefined) iterator.weight *= node.weight;
    return iterator;
  }

  private iteratorFor(node: QueryNode): Planned {
    const { index, deadline } = this;
    const { maxId, byKey } = index.documents;
    switch (node.kind) {
      case 'nothing':
        return undefined;
      case 'everything':
        return new EveryIterator(maxId);
      case 'and':
      case 'phrase':
        return this.intersection(node);
      case 'or':
        return this.union(node.children.map((child) => this.plan(child)));
      case 'not':
        return new Negation(this.plan(node.children[0]) ?? ListIterator.of([]), maxId, deadline);
      case 'optional':
        return new Optional(this.plan(node.children[0]) ?? ListIterator.of([]), maxId);
      case 'tags': {
        const { tags } = index.fields[node.field.position];
        return tags && this.union(node.alternatives.map((each) => this.terms(tags, each, undefined)));
      }
      case 'range':
        return this.range(node);
      case 'radius':
        return this.radius(node);
      case 'missing':
        return this.missing(node.field);
      case 'keys':
        return ListIterator.of(node.keys.flatMap((key) => byKey.get(key)?.id ?? []));
      case 'nearest':
      case 'within':
        return this.vectors(node);
      default:
        return this.terms(index.terms, node, this.textIds(commonFields(node.fields, this.options.fields)));
    }
  }

  private intersection(node: Branch): Planned {
    const children: DocumentIterator[] = [];
    let isPossible = node.children.length > 0;
    for (const child of node.children) {
      const iterator = this.plan(child);
      if (iterator === undefined) isPossible = false;
      else children.push(iterator);
    }
    if (!isPossible || children.length === 1) return isPossible ? children[0] : undefined;
    const isPhrase = node.kind === 'phrase';
    const slop = isPhrase ? 0 : (node.slop ?? this.options.slop);
    const isInOrder = isPhrase || (node.isInOrder ?? this.options.isInOrder);
    const proximity = slop !== undefined || isInOrder ? { slop: slop ?? Infinity, isInOrder } : undefined;
    return new Intersection(children, proximity, this.deadline);
  }

  private union(planned: readonly Planned[], countsOne = false): Planned {
    const children = planned.filter((child) => child !== undefined);
    return children.length > 1 ? new Union(children, countsOne, this.deadline) : children[0];
  }

  private terms(lexicon: Lexicon, node: Term | Pattern, textIds: readonly boolean[] | undefined): Planned {
    const open = (list: PostingList | undefined): Planned => list && new TermIterator(list, this.index.schema, textIds);
    return node.kind === 'term'
      ? open(lexicon.get(node.text))
      : this.union(this.listsLike(lexicon, node).map(open), true);
  }

  private listsLike(lexicon: Lexicon, { kind, text, maxDistance = 0 }: Pattern): PostingList[] {
    const { engine, terms } = this.index;
    const limit = setting(engine, 'search-max-prefix-expansions');
    const lists: PostingList[] = [];
    const taking = (matches: (term: string) => boolean) => (list: PostingList) => {
      this.deadline.spend(1);
      // A sound and a synonym group are no words. A stem is matched, with its mark, as in Redis.
      const isWord = lexicon !== terms || list.term[0] === Mark.stem || !isMarked(list.term);
      if (!isWord || !matches(list.term)) return true;
      if (lists.length < limit) return lists.push(list) > 0;
      this.isTruncated = true;
      return false;
    };
    if (kind === 'fuzzy') {
      const near = { pattern: text, maxDistance, isPrefix: false };
      if (text.length <= MAX_FUZZY_BYTES)
        forEachNear(
          lexicon.sorted,
          near,
          taking(() => true),
        );
    } else if (kind === 'wildcard') {
      forEachWithPrefix(
        lexicon.sorted,
        text.split(/[*?\\]/, 1)[0],
        taking((term) => wildcardMatches(text, term)),
      );
    } else if (text.length >= setting(engine, 'search-min-prefix')) {
      if (kind === 'prefix')
        forEachWithPrefix(
          lexicon.sorted,
          text,
          taking(() => true),
        );
      else
        lexicon.forEachHolding(
          text,
          taking((term) => (kind === 'suffix' ? term.endsWith(text) : term.includes(text))),
        );
    }
    return lists;
  }

  /** Undefined if a word may stand in any field, which then takes no test. */
  private textIds(fields: readonly Field[] | undefined): boolean[] | undefined {
    const { textFields, is } = this.index.schema;
    if (fields === undefined || is.NOFIELDS) return undefined;
    const ids = textFields.map(() => false);
    for (const { textId } of fields) ids[textId] = true;
    return ids.includes(false) ? ids : undefined;
  }

  private range({ field, min, max }: NumericRange): Planned {
    const { numbers } = this.index.fields[field.position];
    if (numbers === undefined || field.type !== 'NUMERIC') return undefined;
    const [low, high] = [min.value, max.value];
    const accepts = (value: number): boolean =>
      (value > low || (value === low && !min.isExclusive)) && (value < high || (value === high && !max.isExclusive));
    return new RangeIterator(numbers, [{ min: low, max: high }], accepts);
  }

  /** A circle is covered by a few cells of the map, each of which is a range of geohashes. */
  private radius({ field, centre, radius, unit }: Radius): Planned {
    const { numbers } = this.index.fields[field.position];
    if (numbers === undefined || field.type !== 'GEO') return undefined;
    const metres = radius * METRES[unit];
    const area: Area = { shape: 'circle', centre, radius: metres, halfWidth: metres, halfHeight: metres };
    const cells = isOnMap(centre) && Number.isFinite(metres) ? cover(area) : [{ first: 0, end: Infinity }];
    const ranges = cells.map(({ first, end }) => ({ min: first, max: end - 1 }));
    return new RangeIterator(numbers, ranges, (hash) => distanceWithin(area, decode(hash)) !== undefined);
  }

  private missing({ name }: Field): Planned {
    const list = this.index.missing.get(name);
    return list && new ListIterator(list.entries.subarray(0, list.end));
  }

  private vectors(node: VectorQuery): Planned {
    const distances = this.distances.get(node) ?? this.searchVectors(node);
    this.distances.set(node, distances);
    const found = ListIterator.of([...distances.keys()]);
    const filter = node.children.length > 0 ? this.plan(node.children[0]) : undefined;
    return filter ? new Intersection([found, filter], undefined, this.deadline) : found;
  }

  private searchVectors(node: VectorQuery): Distances {
    const search = new VectorSearch(node);
    const vectors = this.index.fields[node.field.position].vectors as VectorIndex;
    if (node.kind === 'within') return search.within(vectors);
    return search.nearest(vectors, node.children.length > 0 ? this.documentsOf(node.children[0]) : undefined);
  }

  private documentsOf(node: QueryNode): Document[] {
    const iterator = this.plan(node) ?? ListIterator.of([]);
    const found: Document[] = [];
    for (let id = iterator.advance(1); id !== END; id = iterator.advance(id + 1)) {
      const document = this.index.documents.byId[id];
      if (document !== undefined) found.push(document);
    }
    return found;
  }
}
