/**
 * The lines and variables of the JavaScript function being written. Temporaries are taken and given back like a stack.
 */

import type { Chunk } from './chunk.ts';
import { allocate, OBJECT_BYTES } from './memory.ts';
import type { FunctionDefinition, Variable } from './syntax.ts';

export class Emitter {
  protected readonly lines: string[] = [];
  /** The JavaScript variables to declare. */
  protected readonly names = new Set<string>();
  /** The number of temporaries in use. */
  protected top = 0;
  private readonly captured: readonly Variable[];

  constructor(
    protected readonly chunk: Chunk,
    protected readonly definition: FunctionDefinition,
  ) {
    this.captured = this.captures(definition);
  }

  protected get mayHaveMetamethods(): boolean {
    return this.chunk.analysis.mayHaveMetamethods;
  }

  protected emit(line: string): void {
    allocate(OBJECT_BYTES + line.length);
    this.lines.push(line);
  }

  /** Gives back the temporaries from `base` on, and takes the first of them again. */
  protected temporary(base: number = this.top): string {
    this.top = base + 1;
    this.names.add(`t${base}`);
    return `t${base}`;
  }

  protected store(code: string, base: number = this.top): string {
    const target = this.temporary(base);
    if (target !== code) this.emit(`${target} = ${code};`);
    return target;
  }

  /** Stores the outcome of an operation that may have to yield for a call. */
  protected storeOutcome(code: string, base: number = this.top, mayYield: boolean = this.mayHaveMetamethods): string {
    if (!mayYield) return this.store(code, base);
    const target = this.temporary(base);
    this.emit(`if ((${target} = ${code}) === PENDING) ${target} = yield;`);
    return target;
  }

  /** Where the variable, or its box, is kept. */
  protected cell(variable: Variable): string {
    const upvalue = this.captured.indexOf(variable);
    if (upvalue !== -1) return `up[${upvalue}]`;
    this.names.add(`v${variable.slot}`);
    return `v${variable.slot}`;
  }

  protected reference(variable: Variable): string {
    return this.chunk.analysis.constantIn(variable) ?? this.cell(variable) + (isBoxed(variable) ? '.value' : '');
  }

  /** The upvalues that a closure must carry: all but those that are constants. */
  protected captures({ upvalues }: FunctionDefinition): Variable[] {
    return upvalues.filter((variable) => this.chunk.analysis.constantIn(variable) === undefined);
  }
}

/** A closure copies its upvalues. Only one that can still change must be shared, through a box. */
export function isBoxed({ isCaptured, isReassigned }: Variable): boolean {
  return isCaptured && isReassigned;
}
