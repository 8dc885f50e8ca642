/**
 * A sorted set. It starts as a listpack, and becomes a skiplist when it outgrows `zset-max-listpack-entries` or
 * `zset-max-listpack-value`. Removing members never turns it back. A small one that is a skiplist only for a long
 * member stays packed underneath: see `Form.outgrown`.
 */
import type { Dict } from '../../structures/dict.ts';
import type { Steps } from '../../structures/frozen-dict.ts';
import { Listpack, type PackedBlock } from '../../structures/listpack.ts';
import { type Loan, MAX_INLINE_BYTES } from '../../structures/loan.ts';
import { PackedRanking } from '../../structures/packed-ranking.ts';
import type { Interval, Ranking, Run, ScoreVisitor } from '../../structures/ranking.ts';
import type { Skiplist } from '../../structures/skiplist.ts';
import { SkiplistRanking } from '../../structures/skiplist-ranking.ts';
import type { Slice } from '../../util/bytes/slice.ts';
import { formatDouble } from '../../util/numbers/double.ts';
import { Digest } from '../digest.ts';
import { EventClass } from '../events.ts';
import { asBytes, asNumber, asPairs, type Plain, plainBytes } from '../plain.ts';
import { build, Form, type Resources, TypeCode, Value, type ValueView } from '../value.ts';

/** However generous the configuration, a listpack stays under this. */
const MAX_PACKED_BYTES = 2 ** 30;

export interface SortedSetView
  extends ValueView,
    Readonly<Pick<SortedSet, 'size' | 'score' | 'rank' | 'locate' | 'walk' | 'forEach' | 'scan' | 'visitRandom'>> {}

export class SortedSet extends Value {
  static readonly typeName = 'zset';
  static readonly typeCode = TypeCode.zset;
  static readonly eventClass = EventClass.sortedSet;
  declare readonly view: SortedSetView;

  constructor(
    private readonly resources: Resources,
    private ranking: Ranking = new PackedRanking(new Listpack(resources.arena, MAX_INLINE_BYTES)),
  ) {
    super();
  }

  static open(resources: Resources, form: number, loan: Loan): SortedSet {
    return new SortedSet(
      resources,
      new PackedRanking(new Listpack(resources.arena, loan), (form & Form.outgrown) !== 0),
    );
  }

  /**
   * A copy of a well-formed listpack. Undefined if its elements are not a sorted set's: an odd count, a score that is no
   * number, members out of order or repeated.
   */
  static fromListpack(resources: Resources, source: PackedBlock): SortedSet | undefined {
    const packed = new PackedRanking(new Listpack(resources.arena, source));
    if (!packed.isValid()) {
      packed.dispose();
      return undefined;
    }
    const zset = new SortedSet(resources, packed);
    zset.reserve(zset.size);
    return zset;
  }

  /** A Map, or an object, from members to scores. `toPlain` gives a Map in rank order. */
  static fromPlain(resources: Resources, plain: unknown): SortedSet {
    return build(new SortedSet(resources), (zset) => {
      for (const [member, score] of asPairs(plain, 'a sorted set')) {
        zset.set(asBytes(member, "a sorted set's member"), asNumber(score, 'a score'));
      }
    });
  }

  get encoding(): string {
    return this.packing === undefined || this.isOutgrown ? 'skiplist' : 'listpack';
  }

  get size(): number {
    return this.ranking.size;
  }

  get isEmpty(): boolean {
    return this.size === 0;
  }

  get memoryUsage(): number {
    return this.ranking.memoryUsage;
  }

  override get index(): Dict | undefined {
    return this.ranking instanceof SkiplistRanking ? this.ranking.index : undefined;
  }

  get skiplist(): Skiplist | undefined {
    return this.ranking instanceof SkiplistRanking ? this.ranking.list : undefined;
  }

  override get packing(): Listpack | undefined {
    return this.ranking instanceof PackedRanking ? this.ranking.listpack : undefined;
  }

  override get packingForm(): number {
    return this.isOutgrown ? Form.outgrown : 0;
  }

  /** The listpack as Redis stores it, while the set is one. */
  packedBytes(): Slice | undefined {
    return this.isOutgrown ? undefined : this.packing?.serialized();
  }

  score(member: Slice): number | undefined {
    return this.ranking.score(member);
  }

  rank(member: Slice): number | undefined {
    return this.ranking.rank(member);
  }

  /** The ranks in the interval, less the first `offset` that a walk in the given direction would meet. */
  locate(interval: Interval, reverse = false, offset = 0): Run {
    return this.ranking.locate(interval, reverse, offset);
  }

  /** Visits the run's members until `visit` returns false. A listpack's scores are text, parsed only if needed. */
  walk(run: Run, reverse: boolean, visit: ScoreVisitor, needsScores = true): void {
    if (run.from < run.to) this.ranking.walk(run, reverse, visit, needsScores);
  }

  forEach(visit: ScoreVisitor, reverse = false): void {
    this.walk({ from: 0, to: this.size }, reverse, visit);
  }

  /** One step of a SCAN, which for a listpack is the whole of it. Returns the next cursor. */
  scan(cursor: number, visit: ScoreVisitor): number {
    return this.ranking.scan(cursor, visit);
  }

  /** Visits the members as they are now, in steps, however they change meanwhile. Only if it has an index. */
  freeze(visit: ScoreVisitor): Steps {
    return (this.ranking as SkiplistRanking).freeze(visit);
  }

  visitRandom(visit: ScoreVisitor): void {
    this.ranking.visitRandom(this.resources.random, visit);
  }

  /** Gives the member this score, and says whether the member is new. */
  set(member: Slice, score: number): boolean {
    const isNew = !this.revise(member, () => score);
    if (isNew) this.insert(member, score);
    return isNew;
  }

  /** Adds a member that is not there yet. */
  insert(member: Slice, score: number): void {
    this.reserve(this.size + 1, member.length);
    this.ranking.insert(member, score);
    this.changes++;
  }

  /** As `insert`, for a member that comes after all the others. */
  append(member: Slice, score: number): void {
    this.reserve(this.size + 1, member.length);
    this.ranking.append(member, score);
    this.changes++;
  }

  /** Gives the member the score that `choose` makes of its old one. False if it is not there. */
  revise(member: Slice, choose: (old: number) => number): boolean {
    return this.ranking.revise(member, (old) => {
      const score = choose(old);
      if (score !== old) this.changes++;
      return score;
    });
  }

  delete(member: Slice): boolean {
    const wasThere = this.ranking.delete(member);
    if (wasThere) this.changes++;
    return wasThere;
  }

  deleteRun(run: Run): void {
    if (run.from >= run.to) return;
    this.ranking.deleteRun(run);
    this.changes += run.to - run.from;
  }

  /** Becomes a skiplist now, unless a listpack may hold that many members, and one that long. Its dict starts with `room`. */
  reserve(count: number, memberLength = 0, room: number = count): void {
    const { ranking } = this;
    if (!(ranking instanceof PackedRanking)) return;
    const bytes = ranking.listpack.byteLength + memberLength;
    if (!ranking.standsForSkiplist && this.mayPack(count, memberLength, bytes)) return;
    if (this.mayPack(count, 0, bytes) && bytes <= MAX_INLINE_BYTES) ranking.standsForSkiplist = true;
    else this.moveTo(this.newSkiplist(room));
  }

  clone(): SortedSet {
    const { resources, packing } = this;
    if (packing !== undefined) return new SortedSet(resources, new PackedRanking(packing.clone(), this.isOutgrown));
    const ranking = this.newSkiplist(this.size);
    this.copyInto(ranking);
    return new SortedSet(resources, ranking);
  }

  digest(digest: Digest): void {
    this.forEach((member, score) => void digest.add(new Digest().append(member).append(formatDouble(score))));
  }

  toPlain(): Plain {
    const scores = new Map<Plain, Plain>();
    this.forEach((member, score) => void scores.set(plainBytes(member), score));
    return scores;
  }

  dispose(): void {
    this.ranking.dispose();
  }

  private get isOutgrown(): boolean {
    return this.ranking instanceof PackedRanking && this.ranking.standsForSkiplist;
  }

  private newSkiplist(count: number): SkiplistRanking {
    const { arena, hasher, random } = this.resources;
    const ranking = new SkiplistRanking(arena, hasher, random);
    ranking.index.reserve(count);
    return ranking;
  }

  private mayPack(count: number, memberLength: number, bytes: number): boolean {
    const { settings } = this.resources;
    return (
      count <= settings['zset-max-listpack-entries'] &&
      memberLength <= settings['zset-max-listpack-value'] &&
      bytes <= MAX_PACKED_BYTES
    );
  }

  private moveTo(ranking: Ranking): void {
    this.copyInto(ranking);
    this.ranking.dispose();
    this.ranking = ranking;
  }

  private copyInto(ranking: Ranking): void {
    this.forEach((member, score) => {
      ranking.append(member, score);
    });
  }
}
