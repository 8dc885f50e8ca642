/** Thompson's construction: a syntax tree becomes a nondeterministic finite automaton (NFA) of about its own size. */
import { type Assertion, type CharSet, type Node, RegexSyntaxError } from './syntax.ts';

const MAX_DEPTH = 1000;

/** A state takes a character that it `has`, or passes if its assertion `holds`, or else forks without a condition. */
export interface NfaState {
  readonly has: CharSet | undefined;
  readonly holds: Assertion | undefined;
  readonly next: number[];
}

export const ACCEPTING = 0;

export class Nfa {
  readonly states: NfaState[] = [];
  readonly start: number;

  /** Counted repetition copies its body, so `nodesLeft` limits the tree with every `{n}` written out. */
  constructor(
    tree: Node,
    private nodesLeft: number,
  ) {
    this.add([]);
    this.start = this.compile(tree, ACCEPTING, 0);
  }

  /** Builds backwards, so `next` exists already and nothing needs patching. Returns the state to enter by. */
  private compile(node: Node, next: number, depth: number): number {
    if (--this.nodesLeft < 0 || depth > MAX_DEPTH) throw new RegexSyntaxError('Out of memory');
    const inner = (part: Node, then: number): number => this.compile(part, then, depth + 1);
    switch (node.kind) {
      case 'char':
        return this.add([next], node.has);
      case 'assert':
        return this.add([next], undefined, node.holds);
      case 'concat':
        return node.parts.reduceRight((then, part) => inner(part, then), next);
      case 'alternate':
        return this.add(node.parts.map((part) => inner(part, next)));
      case 'repeat': {
        let entry = next;
        let copies = node.min;
        if (node.max === Infinity) {
          const loop = this.add([next]);
          const body = inner(node.body, loop);
          this.states[loop].next.push(body);
          entry = copies-- > 0 ? body : loop;
        } else {
          for (let left = node.max - node.min; left > 0; left--) entry = this.add([inner(node.body, entry), next]);
        }
        for (; copies > 0; copies--) entry = inner(node.body, entry);
        return entry;
      }
    }
  }

  private add(next: number[], has?: CharSet, holds?: Assertion): number {
    return this.states.push({ has, holds, next }) - 1;
  }
}
