/**
 * What the compiler can tell before a chunk runs, which spares it most of its yields. Each possible yield makes V8 save
 * and restore all of a generator's variables, and a large script would otherwise have thousands.
 *
 * Most of it holds only for a *sealed* chunk: one whose globals and libraries are read-only, and that gets no table or
 * function from other code. There, `math.floor` is always the built-in one, and no metamethod written in Lua can exist
 * unless the chunk names a global through which `setmetatable` can be reached.
 *
 * A function is *plain* if it can never yield: it has no loop, and calls only other plain functions and built-in ones
 * that call nothing back. That follows from the parser's outline, so a caller knows it before the function is compiled.
 */
import type { CallExpression, Expression, FunctionDefinition, Outline, ParsedChunk, Variable } from './syntax.ts';
import type { LuaTable } from './table.ts';

/** A script cannot pause inside a plain function, so one call may run no more than this many tokens of source. */
export const MAX_PLAIN_COST = 25_000;
/** Counted for each call, which keeps a chain of them far from the end of JavaScript's stack. */
const CALL_COST = 25;

const GLOBALS_REACHING_SETMETATABLE = ['setmetatable', '_G', 'load', 'loadstring'];
/** Functions and whole libraries, but for those in CALLING_BACK. */
const NOT_CALLING_BACK = new Set([
  ...'assert error ipairs next pairs rawequal rawget rawset select tonumber tostring type unpack'.split(' '),
  ...'bit cjson cmsgpack math string struct table'.split(' '),
]);
const CALLING_BACK = ['string.gsub', 'table.sort', 'table.foreach', 'table.foreachi'];

export interface Seal {
  /** The host's own libraries, none of whose functions calls back into Lua. */
  readonly libraries: readonly string[];
  /** Globals that every state which runs the chunk has in common. They are looked up once, as it is compiled. */
  readonly globals?: LuaTable;
}

export class StaticAnalysis {
  readonly mayHaveMetamethods: boolean;
  private readonly aliases = new Map<Variable, string>();
  private readonly definitions = new Map<Variable, FunctionDefinition>();
  private readonly constants = new Map<Variable, string>();
  private readonly plainCosts = new Map<FunctionDefinition, number>();

  constructor(
    private readonly seal: Seal | undefined,
    { usedGlobals, initializers, outlines }: ParsedChunk,
  ) {
    this.mayHaveMetamethods = seal === undefined || GLOBALS_REACHING_SETMETATABLE.some((name) => usedGlobals.has(name));
    if (this.mayHaveMetamethods) return;
    initializers.forEach((value, variable) => {
      this.noteDeclaration(variable, value);
    });
    for (const outline of outlines) {
      const cost = this.costOf(outline);
      if (cost <= MAX_PLAIN_COST) this.plainCosts.set(outline.definition, cost);
    }
  }

  get globals(): LuaTable | undefined {
    return this.seal?.globals;
  }

  /** Notes that the variable never holds anything but the constant that `atom` stands for. */
  noteConstant(variable: Variable, atom: string): void {
    this.constants.set(variable, atom);
  }

  constantIn(variable: Variable): string | undefined {
    return this.constants.get(variable);
  }

  /** The function that the call is sure to go to. */
  calleeOf({ subject, method }: CallExpression): FunctionDefinition | undefined {
    return subject.kind === 'variable' && method === undefined ? this.definitions.get(subject.variable) : undefined;
  }

  /** If the function is plain: the most that one call can run, with the functions that it calls. */
  plainCost(definition: FunctionDefinition): number | undefined {
    return this.plainCosts.get(definition);
  }

  /** `name` or `library.name`, if the expression is sure to be that global. */
  libraryName(expression: Expression): string | undefined {
    if (expression.kind !== 'index') return this.simpleName(expression);
    const library = this.simpleName(expression.subject);
    const { key } = expression;
    return library !== undefined && key.kind === 'constant' ? `${library}.${key.value}` : undefined;
  }

  /** Whether the call is sure to go to a built-in function that gives its results at once, with no frame. */
  isImmediate({ subject, method }: CallExpression): boolean {
    const name = method === undefined ? this.libraryName(subject) : undefined;
    if (name === undefined || CALLING_BACK.includes(name)) return false;
    const dot = name.indexOf('.');
    const global = dot === -1 ? name : name.slice(0, dot);
    return NOT_CALLING_BACK.has(global) || (this.seal?.libraries.includes(global) ?? false);
  }

  /** Tracks the idioms `local floor = math.floor` and `local function helper()`. */
  private noteDeclaration(variable: Variable, value: Expression): void {
    if (variable.isReassigned) return;
    const name = this.libraryName(value);
    if (name !== undefined) this.aliases.set(variable, name);
    if (value.kind === 'function') this.definitions.set(variable, value.definition);
  }

  /** Infinite if the function may yield, or needs a frame or a list of arguments. */
  private costOf({ definition, calls, hasLoop, tokens }: Outline): number {
    if (hasLoop || definition.usesVarargs || definition.argumentTable !== undefined) return Infinity;
    let cost = CALL_COST + tokens;
    for (let i = 0; i < calls.length && cost <= MAX_PLAIN_COST; i++) {
      const callee = this.calleeOf(calls[i]);
      if (callee !== undefined) cost += this.plainCost(callee) ?? Infinity;
      else if (!this.isImmediate(calls[i]) || this.mayCountFrames(calls[i])) return Infinity;
    }
    return cost;
  }

  /** `error` with a level names a position so many frames up. */
  private mayCountFrames({ subject, args }: CallExpression): boolean {
    return this.libraryName(subject) === 'error' && (args.length > 1 || args.some(isMultiple));
  }

  private simpleName(expression: Expression): string | undefined {
    if (this.mayHaveMetamethods) return undefined;
    if (expression.kind === 'variable') return this.aliases.get(expression.variable);
    return expression.kind === 'global' ? expression.name : undefined;
  }
}

/** Whether it can give any number of values. */
export function isMultiple({ kind }: Expression): boolean {
  return kind === 'call' || kind === 'vararg';
}
