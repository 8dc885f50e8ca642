/**
 * Finds what a path matches, by a depth-first walk that applies one step at each level of recursion.
 *
 * A short path can ask for a great deal: each `[0,0]` doubles the matches, and each `..` multiplies them by the depth.
 * So the walk has a budget of work and one of matches, both in proportion to the document, and fails when either is spent.
 */
import { ReplyError } from '../../../util/reply-error.ts';
import {
  childOf,
  isArray,
  isContainer,
  isObject,
  type Json,
  type JsonArray,
  type JsonObject,
  type Key,
} from '../tree.ts';
import { SLOT_BYTES, weigh } from '../walks.ts';
import { Comparer } from './comparer.ts';
import { Match } from './match.ts';
import { type Filter, isSingular, type JsonPath, mayRepeat, type Operator, type Step, type Term } from './syntax.ts';

const TOO_COSTLY = new ReplyError('ERR the path visits the same values too many times');

/** What any document allows, and then each value that it could hold. */
const BASE_WORK = 10_000_000;
const WORK_PER_VALUE = 64;
const BASE_MATCHES = 1_000_000;

/** `bytes` is the tree's weight. */
export function findValues(path: JsonPath, root: Json, bytes: number): Json[] {
  if (path.error !== undefined) throw path.error;
  if (path.isRoot) return [root];
  const evaluator = new Evaluator(root, bytes);
  const values = evaluator.values(path.steps, root);
  // The caller may walk each match, so a large value that matches over and over is paid for each time.
  if (values.length > WORK_PER_VALUE && mayRepeat(path))
    for (const json of values) evaluator.spend(weigh(json) / SLOT_BYTES);
  return values;
}

export function findMatches(path: JsonPath, root: Json, bytes: number): Match[] {
  if (path.error !== undefined) throw path.error;
  if (!path.steps.every(isSingular)) return new Evaluator(root, bytes).matches(path.steps);
  let match = new Match(root);
  for (const step of path.steps) {
    const key = soleKey(step, match.value);
    const child = childOf(match.value, key);
    if (child === undefined) return [];
    match = new Match(child, match, key);
  }
  return [match];
}

class Evaluator {
  private workLeft: number;
  private readonly maxMatches: number;
  /** Values, or matches if the walk was given a place to start from. */
  private found: (Json | Match)[] = [];
  /** A term that starts at `$` is the same for every candidate of its filter. */
  private rootTerms: Map<Term, Json[]> | undefined = undefined;
  private comparer: Comparer | undefined = undefined;

  constructor(
    private readonly root: Json,
    bytes: number,
  ) {
    const mostValues = Math.floor(bytes / SLOT_BYTES);
    this.workLeft = BASE_WORK + mostValues * WORK_PER_VALUE;
    this.maxMatches = BASE_MATCHES + mostValues;
  }

  matches(steps: readonly Step[]): Match[] {
    this.walk(steps, 0, this.root, new Match(this.root));
    return this.found as Match[];
  }

  values(steps: readonly Step[], start: Json): Json[] {
    const outer = this.found;
    const values: Json[] = [];
    this.found = values;
    this.walk(steps, 0, start, undefined);
    this.found = outer;
    return values;
  }

  spend(work: number): void {
    this.workLeft -= work;
    if (this.workLeft < 0) throw TOO_COSTLY;
  }

  /** Applies the steps from `at` on to a value. */
  private walk(steps: readonly Step[], at: number, json: Json, place: Match | undefined): void {
    this.spend(1);
    if (at === steps.length) {
      if (this.found.push(place ?? json) > this.maxMatches) throw TOO_COSTLY;
      return;
    }
    if (!isContainer(json)) return;
    const step = steps[at];
    if (step.kind === 'names') {
      for (const name of step.names) this.enter(steps, at + 1, json, name, place);
    } else if (step.kind === 'children') {
      this.enterEach(steps, at + 1, json, place, step.filter);
    } else if (step.kind === 'descendants') {
      this.walk(steps, at + 1, json, place);
      this.enterEach(steps, at, json, place, undefined);
    } else if (step.kind === 'indexes') {
      for (const index of step.indexes) this.enter(steps, at + 1, json, clampIndex(index, json.length), place);
    } else if (isArray(json)) {
      const end = clampIndex(step.end, json.length);
      for (let i = clampIndex(step.start, json.length); i < end; i += step.stride)
        this.enter(steps, at + 1, json, i, place);
    }
  }

  private enter(steps: readonly Step[], at: number, parent: Json, key: Key, place: Match | undefined): void {
    const child = childOf(parent, key);
    if (child === undefined) this.spend(1);
    else this.walk(steps, at, child, place && new Match(child, place, key));
  }

  private enterEach(
    steps: readonly Step[],
    at: number,
    parent: JsonArray | JsonObject,
    place: Match | undefined,
    filter: Filter | undefined,
  ): void {
    for (let i = 0; i < parent.length; i++) {
      const child = parent.at(i);
      if (filter !== undefined && !this.holds(filter, child)) continue;
      this.walk(steps, at, child, place && new Match(child, place, isObject(parent) ? parent.names[i] : i));
    }
  }

  private holds(filter: Filter, current: Json): boolean {
    this.spend(1);
    if (filter.kind === 'comparison') {
      return this.compare(this.operand(filter.left, current), filter.operator, this.operand(filter.right, current));
    }
    if (filter.kind === 'exists') return this.operand(filter.term, current).length > 0;
    const decisive = filter.kind === 'or';
    for (const operand of filter.operands) if (this.holds(operand, current) === decisive) return decisive;
    return !decisive;
  }

  /** Whether any value on the left is so related to any on the right. `!=` holds where `==` does not. */
  private compare(left: Json[], operator: Operator, right: Json[]): boolean {
    if (operator === '!=') return !this.compare(left, '==', right);
    this.comparer ??= new Comparer(this);
    for (const a of left) for (const b of right) if (this.comparer.holds(a, operator, b)) return true;
    return false;
  }

  private operand(term: Term, current: Json): Json[] {
    if (term.kind === 'literal') return [term.value];
    if (term.kind === 'current') return this.values(term.steps, current);
    this.rootTerms ??= new Map();
    let values = this.rootTerms.get(term);
    if (values === undefined) {
      values = this.values(term.steps, this.root);
      this.rootTerms.set(term, values);
    }
    return values;
  }
}

function soleKey(step: Step, parent: Json): Key {
  if (step.kind === 'indexes') return clampIndex(step.indexes[0], isArray(parent) ? parent.length : 0);
  return (step as Step & { kind: 'names' }).names[0];
}

/** A negative index counts from the end, and one that would fall before the start means the first item. */
export function clampIndex(index: number, length: number): number {
  return index < 0 ? Math.max(index + length, 0) : Math.min(Math.abs(index), length);
}
