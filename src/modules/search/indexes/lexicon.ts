/**
 * The *lexicon*, or term dictionary: from a term to its posting list. A hash table finds one term, and a B+ tree finds
 * those with a prefix. An index has one for all its TEXT fields, and one for each TAG field.
 *
 * An infix is a prefix of a suffix. So WITHSUFFIXTRIE adds a second tree, of every term's suffixes, and `*ing` or
 * `*inn*` is then a range too, and not a walk over all terms.
 */
import { BTree } from '../../../structures/btree.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { ChurnMap } from '../../../util/churn-map.ts';
import { compareStrings, forEachWithPrefix } from '../text/patterns.ts';
import type { Renumbering } from './documents.ts';
import { PostingList } from './postings.ts';

/** Of a suffix only this much is kept, so a long term takes no quadratic space. */
const SUFFIX_BYTES = 12;
const TERM_BYTES = 430;
const SUFFIX_ENTRY_BYTES = 70;

export class Lexicon {
  readonly sorted = new BTree<string, PostingList>(undefined, compareStrings);
  private readonly lists = new ChurnMap<string, PostingList>();
  private suffixes: BTree<string, Set<PostingList>> | undefined = undefined;
  /** Without the entries of the lists, which their documents count. */
  bytes = 0;

  constructor(private readonly stride: PostingList['stride']) {}

  get size(): number {
    return this.lists.size;
  }

  get(term: string): PostingList | undefined {
    return this.lists.get(term);
  }

  /** The term's list, which is made if need be. The caller must add to it. */
  open(term: string): PostingList {
    return this.lists.get(term) ?? this.create(term);
  }

  delete(list: PostingList): void {
    this.lists.delete(list.term);
    this.sorted.delete(list.term);
    this.bytes -= TERM_BYTES + list.term.length;
    if (this.suffixes === undefined) return;
    for (const suffix of suffixesOf(list.term)) {
      const holders = this.suffixes.get(suffix) as Set<PostingList>;
      holders.delete(list);
      if (holders.size === 0) this.suffixes.delete(suffix);
      this.bytes -= SUFFIX_ENTRY_BYTES;
    }
  }

  indexSuffixes(): void {
    if (this.suffixes !== undefined) return;
    this.suffixes = new BTree(undefined, compareStrings);
    this.lists.forEach((list) => void this.addSuffixes(list));
  }

  /** Visits at least the terms that hold `part`, in order, until `visit` returns false. */
  forEachHolding(part: string, visit: (list: PostingList) => boolean): void {
    if (this.suffixes === undefined) {
      forEachWithPrefix(this.sorted, '', visit);
      return;
    }
    const found = new Set<PostingList>();
    forEachWithPrefix(this.suffixes, part.slice(0, SUFFIX_BYTES), (holders) => {
      for (const list of holders) found.add(list);
      return true;
    });
    [...found].sort((a, b) => compareStrings(a.term, b.term)).every((list) => visit(list));
  }

  renumber(newIdOf: Renumbering): void {
    this.lists.forEach((list) => void list.renumber(newIdOf));
  }

  private create(part: string): PostingList {
    // A copy, since V8's substring would keep the document's whole text alive.
    const term = Slice.from(part).toString();
    const list = new PostingList(this, term, this.stride);
    this.lists.set(term, list);
    this.sorted.set(term, list);
    this.bytes += TERM_BYTES + term.length;
    this.addSuffixes(list);
    return list;
  }

  private addSuffixes(list: PostingList): void {
    if (this.suffixes === undefined) return;
    for (const suffix of suffixesOf(list.term)) {
      this.suffixes.set(suffix, (this.suffixes.get(suffix) ?? new Set()).add(list));
      this.bytes += SUFFIX_ENTRY_BYTES;
    }
  }
}

function suffixesOf(term: string): Set<string> {
  return new Set(Array.from(term, (_, start) => term.slice(start, start + SUFFIX_BYTES)));
}
