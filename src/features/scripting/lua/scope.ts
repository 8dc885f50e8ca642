import type { Lexer } from './lexer.ts';
import type { FunctionDefinition, Outline, Variable } from './syntax.ts';

const MAX_LOCALS = 200;
const MAX_UPVALUES = 60;

/** The names that are visible inside the function being parsed. */
export class Scope {
  readonly definition: FunctionDefinition;
  readonly outline: Outline;
  /** The innermost last. */
  readonly locals: Variable[] = [];
  loopDepth = 0;

  constructor(
    private readonly lexer: Lexer,
    readonly outer: Scope | undefined,
    line: number,
  ) {
    this.definition = {
      line,
      parameters: [],
      upvalues: [],
      isVararg: false,
      usesVarargs: false,
      argumentTable: undefined,
      body: [],
    };
    this.outline = { definition: this.definition, calls: [], hasLoop: false, tokens: 0 };
  }

  /** A variable that is not visible until `reveal`. `earlier` counts those of the same statement that precede it. */
  declare(name: string, earlier = 0): Variable {
    const slot = this.locals.length + earlier;
    this.checkLimit(slot + 1, MAX_LOCALS, 'local variables');
    return { name, slot, isCaptured: false, isReassigned: false };
  }

  reveal(variables: readonly Variable[]): void {
    this.locals.push(...variables);
  }

  add(name: string): Variable {
    const variable = this.declare(name);
    this.locals.push(variable);
    return variable;
  }

  /** Undefined for a global. A variable of an outer function becomes an upvalue of each function on the way to it. */
  resolve(name: string): Variable | undefined {
    const { locals } = this;
    for (let i = locals.length - 1; i >= 0; i--) if (locals[i].name === name) return locals[i];
    const variable = this.outer?.resolve(name);
    const { upvalues } = this.definition;
    if (variable !== undefined && !upvalues.includes(variable)) {
      variable.isCaptured = true;
      this.checkLimit(upvalues.push(variable), MAX_UPVALUES, 'upvalues');
    }
    return variable;
  }

  checkLimit(count: number, limit: number, what: string): void {
    if (count <= limit) return;
    const owner = this.outer === undefined ? 'main function' : `function at line ${this.definition.line}`;
    throw this.lexer.limitError(`${owner} has more than ${limit} ${what}`);
  }
}
