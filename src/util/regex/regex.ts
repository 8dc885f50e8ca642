/**
 * Regular expressions that cannot hang the server.
 *
 * JavaScript's RegExp backtracks: it tries one way through the pattern at a time, and `(a+)+b` has 2^n ways through n
 * letters. Thompson's method follows all ways at once. It keeps the *set* of NFA states that the text so far can lead
 * to, so each character is read once, and costs at most the size of the pattern.
 *
 * The same sets come up again and again. Each is therefore remembered as one state of a deterministic automaton (DFA),
 * with the set that each character leads to, and then a character costs one lookup. A whole DFA can be exponentially
 * large, so it is built lazily, as the text asks for it, and thrown away when it outgrows its cache. A pattern that
 * keeps defeating the cache runs out of its budget, and the command fails.
 */
import type { Slice } from '../bytes/slice.ts';
import { ReplyError } from '../reply-error.ts';
import { ACCEPTING, Nfa } from './nfa.ts';
import { parsePosix } from './posix.ts';
import { parseRust } from './rust.ts';
import { asciiClass, type CharSet, isUnicodeWord, type Node, RegexSyntaxError, Side } from './syntax.ts';

export const TOO_COMPLEX = new ReplyError('ERR regular expression is too complex for this data');

const MAX_PATTERN_LENGTH = 32_768;
const MAX_NODES = 100_000;
/** The patterns of one command divide the limits among them, but into no more parts than this. */
const MAX_SHARES = 16;
/** In table entries and NFA states remembered: a few megabytes. */
const CACHE_SIZE = 500_000;
/** The NFA states that one Regex may visit, and how many more each character of text buys. */
const BUDGET = 20_000_000;
const BUDGET_PER_CHARACTER = 32;

/** Each DFA state has a row of the table, with a column for each byte, and is known by where its row starts. */
const ROW = 256;
const UNKNOWN = 0;
const MATCHED = -1;
const FAILED = -2;
const INITIAL = ROW;
const END_OF_TEXT = -1;

const isAsciiWord = asciiClass('word') as CharSet;

interface DfaState {
  readonly members: readonly number[];
  readonly before: number;
  /** The transitions that have no column: code points above 255, and the end of the text. */
  readonly others: Map<number, number>;
}

/** Compile or `renew` one for each command, whose budget it is. Matching throws TOO_COMPLEX once that is spent. */
export class Regex {
  private readonly nfa: Nfa;
  /** Whether a match can begin only at the start of the text. */
  private readonly isAnchored: boolean;
  private readonly visitedIn: Uint32Array;
  private generation = 0;
  private readonly cacheSize: number;
  private budget: number;
  private table = new Int32Array(4 * ROW);
  private states: DfaState[] = [];
  private readonly rows = new Map<string, number>();
  private cached = 0;

  private constructor(
    tree: Node,
    private readonly shares: number,
  ) {
    this.nfa = new Nfa(tree, MAX_NODES / shares);
    this.cacheSize = CACHE_SIZE / shares;
    this.budget = BUDGET / shares;
    this.visitedIn = new Uint32Array(this.nfa.states.length);
    const sides = Object.values(Side);
    this.isAnchored = sides.every(
      (before) => before === Side.edge || sides.every((after) => this.closure([], before, after)?.length === 0),
    );
    this.clear();
  }

  /** ARGREP's dialect, from a byte string, for `testBytes`. Throws a RegexSyntaxError. */
  static posix(pattern: string, ignoreCase = false, patternsInCommand = 1): Regex {
    return new Regex(parsePosix(pattern, ignoreCase), Math.min(patternsInCommand, MAX_SHARES));
  }

  /** RedisJSON's dialect, for `test`. Undefined if the pattern is malformed or too large. */
  static rust(pattern: string): Regex | undefined {
    try {
      return pattern.length > MAX_PATTERN_LENGTH ? undefined : new Regex(parseRust(pattern), 1);
    } catch (error) {
      if (error instanceof RegexSyntaxError) return undefined;
      throw error;
    }
  }

  /** Starts a new budget, and keeps the DFA that has been built. */
  renew(): this {
    this.budget = BUDGET / this.shares;
    if (this.generation > 0) this.visitedIn.fill(0);
    this.generation = 0;
    return this;
  }

  /** Whether the pattern matches anywhere in the bytes. */
  testBytes({ buffer, start, end }: Slice): boolean {
    this.budget += (end - start) * BUDGET_PER_CHARACTER;
    let row = INITIAL;
    for (let at = start; at < end && row > 0; at++) row = this.table[row + buffer[at]] || this.learn(row, buffer[at]);
    return this.finish(row);
  }

  /** Whether the pattern matches anywhere in the text, which is read as code points. */
  test(text: string): boolean {
    this.budget += text.length * BUDGET_PER_CHARACTER;
    let row = INITIAL;
    for (let at = 0; at < text.length && row > 0; at++) {
      const code = text.codePointAt(at) as number;
      if (code > 0xffff) at++;
      row = (code < ROW ? this.table[row + code] : this.stateAt(row).others.get(code)) || this.learn(row, code);
    }
    return this.finish(row);
  }

  private finish(row: number): boolean {
    return (row < 0 ? row : this.stateAt(row).others.get(END_OF_TEXT) || this.learn(row, END_OF_TEXT)) === MATCHED;
  }

  private stateAt(row: number): DfaState {
    return this.states[row / ROW - 1];
  }

  /** Works out one transition by the subset construction, and remembers it. */
  private learn(from: number, code: number): number {
    if (this.budget < 0) throw TOO_COMPLEX;
    const state = this.stateAt(from);
    let row = from;
    if (this.cached > this.cacheSize) {
      this.clear();
      row = this.intern(state.members, state.before);
    }
    const target = this.follow(state, code);
    if (code >= 0 && code < ROW) this.table[row + code] = target;
    else this.stateAt(row).others.set(code, target);
    this.cached += 8;
    return target;
  }

  private follow({ members, before }: DfaState, code: number): number {
    const after = sideOf(code);
    const reached = this.closure(members, before, after);
    if (reached === undefined) return MATCHED;
    if (code === END_OF_TEXT) return FAILED;
    const next = new Set<number>();
    for (const id of reached) {
      const state = this.nfa.states[id];
      if (state.has?.(code)) next.add(state.next[0]);
    }
    return next.size === 0 && this.isAnchored ? FAILED : this.intern([...Int32Array.from(next).sort()], after);
  }

  /**
   * The states that wait for a character, among those reachable without one (the epsilon closure). The start state is
   * always included, since a match may begin anywhere. Undefined if the accepting state is reachable.
   */
  private closure(members: readonly number[], before: number, after: number): number[] | undefined {
    const generation = ++this.generation;
    const reached: number[] = [];
    const stack = [this.nfa.start, ...members];
    for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
      if (id === ACCEPTING) return undefined;
      if (this.visitedIn[id] === generation) continue;
      this.visitedIn[id] = generation;
      this.budget--;
      const { has, holds, next } = this.nfa.states[id];
      if (has !== undefined) reached.push(id);
      else if (holds === undefined || holds(before, after)) for (const each of next) stack.push(each);
    }
    return reached;
  }

  private intern(members: readonly number[], before: number): number {
    const key = `${before}:${members.join()}`;
    const known = this.rows.get(key);
    if (known !== undefined) return known;
    const row = this.states.push({ members, before, others: new Map() }) * ROW;
    if (row === this.table.length) {
      const grown = new Int32Array(row * 2);
      grown.set(this.table);
      this.table = grown;
    }
    this.rows.set(key, row);
    this.cached += ROW + 3 * members.length;
    this.budget -= ROW / 4;
    return row;
  }

  private clear(): void {
    this.table.fill(UNKNOWN);
    this.states = [];
    this.rows.clear();
    this.cached = 0;
    this.intern([], Side.edge);
  }
}

function sideOf(code: number): number {
  if (code === END_OF_TEXT) return Side.edge;
  if (code === 0) return Side.zero;
  if (code === 0x0a) return Side.lineFeed;
  if (code === 0x0d) return Side.carriageReturn;
  if (isAsciiWord(code)) return Side.asciiWord;
  return isUnicodeWord(code) ? Side.unicodeWord : Side.other;
}
