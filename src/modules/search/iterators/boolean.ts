/** The iterators that combine others: AND, OR, NOT, and the optional clause. */
import { areNear, type Proximity } from '../scoring/proximity.ts';
import type { Scorer } from '../scoring/scorers.ts';
import { type Deadline, DocumentIterator, END, type Hit } from './iterator.ts';

/** Up to this many children, a union asks each in turn. */
const FEW = 8;

/** The rarest child leads, and the others are only asked about its documents. So an AND costs what its rarest part does. */
export class Intersection extends DocumentIterator {
  private readonly rarestFirst: readonly DocumentIterator[];

  /** With a proximity, the words must also stand close together: a phrase. */
  constructor(
    private readonly children: readonly DocumentIterator[],
    private readonly proximity: Proximity | undefined,
    private readonly deadline: Deadline,
  ) {
    super(children.reduce((least, { cost }) => Math.min(least, cost), END));
    this.rarestFirst = children.toSorted((a, b) => a.cost - b.cost);
  }

  override parts(): readonly DocumentIterator[] {
    return this.proximity?.isInOrder ? this.children : this.rarestFirst;
  }

  override score(scorer: Scorer): number {
    let sum = 0;
    for (const child of this.rarestFirst) sum += child.score(scorer);
    return this.weight * sum;
  }

  protected seek(target: number): number {
    const { rarestFirst, deadline } = this;
    for (let id = rarestFirst[0].advance(target); id !== END; ) {
      deadline.spend(rarestFirst.length);
      const refuser = this.refuserOf(id, 1);
      if (refuser === undefined && this.isPhrase()) return id;
      // One that refused has often moved on, and nothing before where it stands can match.
      id = rarestFirst[0].advance(Math.max(id + 1, refuser?.id ?? 0));
    }
    return END;
  }

  protected override probe(id: number): boolean {
    return this.refuserOf(id, 0) === undefined && this.isPhrase();
  }

  private refuserOf(id: number, first: number): DocumentIterator | undefined {
    const { rarestFirst } = this;
    for (let i = first; i < rarestFirst.length; i++) if (!rarestFirst[i].has(id)) return rarestFirst[i];
    return undefined;
  }

  private isPhrase(): boolean {
    if (this.proximity === undefined) return true;
    const positions = this.children.map((child) => child.positions()).filter(({ length }) => length > 0);
    return areNear(positions, this.proximity);
  }
}

/** Stands on the lowest id of its children. */
export class Union extends DocumentIterator {
  /** Of many children: a binary heap of their indexes, by the id that each stands on. */
  private readonly heap: number[] | undefined;

  /** The terms that a prefix stands for are alternatives, and only the first that a document has counts for it. */
  constructor(
    private readonly children: readonly DocumentIterator[],
    private readonly countsOne: boolean,
    private readonly deadline: Deadline,
  ) {
    super(children.reduce((sum, { cost }) => sum + cost, 0));
    this.heap = children.length > FEW ? children.map((_, i) => i) : undefined;
  }

  override parts(): readonly DocumentIterator[] {
    const { children, id, heap } = this;
    if (heap === undefined) return children.filter((child) => child.has(id));
    const matched = this.onTop(heap, 0, []).sort((a, b) => a - b);
    return matched.map((i) => children[i]);
  }

  override terms(): Hit[] {
    return this.countsOne ? this.parts()[0].terms() : super.terms();
  }

  override score(scorer: Scorer): number {
    let total = 0;
    for (const child of this.heap ? this.parts() : this.children) {
      if (!child.has(this.id)) continue;
      const score = child.score(scorer);
      total = scorer.takesBest ? Math.max(total, score) : total + score;
      if (this.countsOne) break;
    }
    return this.weight * total;
  }

  protected seek(target: number): number {
    const { children, heap } = this;
    if (heap === undefined) {
      let lowest = END;
      for (let i = 0; i < children.length; i++) lowest = Math.min(lowest, children[i].advance(target));
      return lowest;
    }
    while (children[heap[0]].id < target) {
      this.deadline.spend(1);
      children[heap[0]].advance(target);
      this.siftDown(heap);
    }
    return children[heap[0]].id;
  }

  /** If every child refuses and moves on, so does the union, which lets an AND above it skip ahead. */
  protected override probe(id: number): boolean {
    const { children, heap } = this;
    if (heap !== undefined) return super.probe(id);
    let lowest = END;
    for (let i = 0; i < children.length; i++) {
      if (children[i].has(id)) return true;
      lowest = Math.min(lowest, children[i].id);
    }
    if (lowest > id) this.id = lowest;
    return false;
  }

  private siftDown(heap: number[]): void {
    const { children } = this;
    const moved = heap[0];
    let at = 0;
    for (let next = 1; next < heap.length; next = 2 * at + 1) {
      if (next + 1 < heap.length && children[heap[next + 1]].id < children[heap[next]].id) next++;
      if (children[heap[next]].id >= children[moved].id) break;
      heap[at] = heap[next];
      at = next;
    }
    heap[at] = moved;
  }

  private onTop(heap: readonly number[], at: number, found: number[]): number[] {
    if (at >= heap.length || this.children[heap[at]].id !== this.id) return found;
    found.push(heap[at]);
    return this.onTop(heap, 2 * at + 2, this.onTop(heap, 2 * at + 1, found));
  }
}

export class Negation extends DocumentIterator {
  constructor(
    private readonly child: DocumentIterator,
    private readonly maxId: number,
    private readonly deadline: Deadline,
  ) {
    super(maxId);
  }

  protected seek(target: number): number {
    for (let id = target; id <= this.maxId; id++) {
      if (this.probe(id)) return id;
      this.deadline.spend(1);
    }
    return END;
  }

  protected override probe(id: number): boolean {
    return !this.child.has(id);
  }
}

/** `~word`: every document matches, and those with the word score higher. */
export class Optional extends DocumentIterator {
  constructor(
    private readonly child: DocumentIterator,
    private readonly maxId: number,
  ) {
    super(maxId);
  }

  override parts(): readonly DocumentIterator[] {
    return this.child.has(this.id) ? [this.child] : [];
  }

  override score(scorer: Scorer): number {
    return this.child.has(this.id) ? this.weight * this.child.score(scorer) : 0;
  }

  protected seek(target: number): number {
    return target <= this.maxId ? target : END;
  }
}
