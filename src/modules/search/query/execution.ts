/**
 * One run of a query: it is parsed once, planned on the index of each shard, and its matches are pushed as rows into a
 * pipeline. The shards of a cluster share a process here, so their rows simply go into the same one.
 */
import type { Call } from '../../../engine/call.ts';
import type { Engine } from '../../../engine/engine.ts';
import { Slice } from '../../../util/bytes/slice.ts';
import { Layout, Row } from '../aggregation/rows.ts';
import type { Step } from '../aggregation/steps.ts';
import { badQuery, searchError } from '../errors.ts';
import type { SearchIndex } from '../indexes/search-index.ts';
import { Deadline, type DocumentIterator, END, TIMED_OUT } from '../iterators/iterator.ts';
import { setting } from '../options.lazy.ts';
import { NORMALIZED_SCORER, SCORERS, type Scorer } from '../scoring/scorers.ts';
import { Planner } from './planner.ts';
import type { Request } from './request.ts';
import { nodesOf, type QueryNode, type VectorQuery } from './syntax.ts';

/** From this dialect on, a JSONPath gives all its matches. */
const ALL_MATCHES_DIALECT = 3;

export class Execution {
  readonly engine: Engine;
  readonly root: QueryNode;
  readonly layout: Layout;
  readonly deadline: Deadline;
  /** The matches so far. GROUPBY makes it the number of groups. */
  total = 0;
  private isTimedOut = false;
  private readonly planners: readonly Planner[];
  /** The slot of each vector clause that gives its distance a name. */
  private readonly distanceSlots: (readonly [VectorQuery, number])[] = [];
  private scoreSlot: number | undefined = undefined;

  constructor(
    call: Call,
    shards: readonly SearchIndex[],
    private readonly request: Request,
  ) {
    const { schema, dialect, isExpanded } = request;
    if (isExpanded && call.reply.protocol !== 3) throw badQuery('EXPAND format is only supported with RESP3');
    if (isExpanded && schema.keyType !== 'JSON') throw badQuery('EXPAND format is only supported with JSON');
    this.engine = call.engine;
    this.root = request.parse();
    this.layout = new Layout(schema, isExpanded || dialect >= ALL_MATCHES_DIALECT);
    this.deadline = new Deadline(request.timeoutMs);
    this.planners = shards.map((index) => new Planner(index, request, this.deadline));
    shards[0].dialectsUsed.add(dialect);
    for (const node of request.parameters ? nodesOf(this.root) : []) {
      if ((node.kind !== 'nearest' && node.kind !== 'within') || node.distanceName === undefined) continue;
      if (schema.field(node.distanceName)) {
        throw searchError('INDEX_EXISTS', `Property \`${node.distanceName}\` already exists in schema`);
      }
      this.distanceSlots.push([node, this.layout.declare(node.distanceName)]);
    }
  }

  get warning(): string | undefined {
    if (this.isTimedOut) return 'Timeout limit was reached';
    return this.planners.some(({ isTruncated }) => isTruncated) ? 'Max prefix expansions limit was reached' : undefined;
  }

  addScoreColumn(): void {
    this.scoreSlot = this.layout.declare('__score');
  }

  /** A query that runs out of time ends with the rows that it has, unless the server is set to fail it. */
  run(pipeline: Step, isScored: boolean): void {
    try {
      const needsAll = this.root.kind === 'nearest' || (isScored && this.request.scorer === NORMALIZED_SCORER);
      if (needsAll) this.gather(isScored).every((row) => this.push(pipeline, row));
      else this.planners.every((planner) => this.walk(planner, isScored, (row) => this.push(pipeline, row)));
    } catch (error) {
      if (error !== TIMED_OUT || setting(this.engine, 'search-on-timeout') === 'fail') throw error;
      this.isTimedOut = true;
    }
    this.deadline.lift();
    pipeline.end();
  }

  /** Runs the query again as far as these rows, to see how each matched. */
  revisit(rows: readonly Row[], visit: (row: Row, match: DocumentIterator, scorer: Scorer) => void): void {
    for (const planner of this.planners) {
      const own = rows.filter(({ index }) => index === planner.index).sort((a, b) => a.id - b.id);
      const iterator = own.length > 0 ? planner.plan(this.root) : undefined;
      for (const row of own) if (iterator?.has(row.id)) visit(row, iterator, this.scorerFor(planner.index));
    }
  }

  private push(pipeline: Step, row: Row): boolean {
    this.total++;
    if (this.scoreSlot !== undefined) row.values[this.scoreSlot] = row.score;
    return pipeline.push(row);
  }

  /** Each shard has its own nearest vectors, and its own highest score, so these are settled among all. */
  private gather(isScored: boolean): Row[] {
    const rows: Row[] = [];
    for (const planner of this.planners) this.walk(planner, isScored, (row) => rows.push(row.copy()) > 0);
    if (this.root.kind === 'nearest') {
      const [[, slot]] = this.distanceSlots;
      rows.sort((a, b) => (a.values[slot] as number) - (b.values[slot] as number) || 0);
      rows.length = Math.min(rows.length, this.root.limit);
    }
    if (this.request.scorer === NORMALIZED_SCORER) {
      const highest = rows.reduce((most, { score }) => Math.max(most, score), 0);
      for (const row of rows) row.score /= highest || 1;
    }
    return rows;
  }

  /** False if `visit` wanted no more. */
  private walk(planner: Planner, isScored: boolean, visit: (row: Row) => boolean): boolean {
    const { deadline, distanceSlots } = this;
    const { index, distances } = planner;
    const iterator = planner.plan(this.root);
    if (iterator === undefined) return true;
    const { byId } = index.documents;
    const scorer = isScored ? this.scorerFor(index) : undefined;
    const hidesExpired = holdsExpiredKeys(index);
    const row = new Row(index);
    row.match = iterator;
    for (let id = iterator.advance(1); id !== END; id = iterator.advance(id + 1)) {
      const document = byId[id];
      deadline.spend(1);
      if (document === undefined || (hidesExpired && hasExpired(index, document.key))) continue;
      row.id = id;
      if (scorer !== undefined) row.score = scorer.score(document, iterator);
      for (let i = 0; i < distanceSlots.length; i++) {
        row.values[distanceSlots[i][1]] = distances.get(distanceSlots[i][0])?.get(id);
      }
      if (!visit(row)) return false;
    }
    return true;
  }

  private scorerFor({ documents }: SearchIndex): Scorer {
    const Chosen = SCORERS.get(this.request.scorer) as NonNullable<ReturnType<typeof SCORERS.get>>;
    return new Chosen(documents, this.request);
  }
}

/** A replica keeps an expired key until its primary deletes it, and only hides it. */
function holdsExpiredKeys({ engine, db }: SearchIndex): boolean {
  return engine.store.isPast(db.keyspace.deadlines.earliest);
}

function hasExpired({ engine, db }: SearchIndex, key: string): boolean {
  return engine.store.isPast(db.inspect(Slice.from(key))?.deadline);
}
