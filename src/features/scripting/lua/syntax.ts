/** The tree that the parser builds. Names are already resolved, and each `line` is the one an error would report. */

export interface Variable {
  readonly name: string;
  /** Its place among the locals that are in scope with it. */
  readonly slot: number;
  /** An inner function uses it. */
  isCaptured: boolean;
  /** It gets a value after its declaration. */
  isReassigned: boolean;
}

export interface FunctionDefinition {
  readonly line: number;
  readonly parameters: Variable[];
  /** The variables of outer functions that it, or a function inside it, uses. */
  readonly upvalues: Variable[];
  isVararg: boolean;
  usesVarargs: boolean;
  /** The table `arg`, which Lua 5.1 still gives to a vararg function that does not use `...`. */
  argumentTable: Variable | undefined;
  body: Block;
}

/** What the parser notes of a function in passing, so that nothing must walk its tree before it is called. */
export interface Outline {
  readonly definition: FunctionDefinition;
  /** These two leave out the functions inside it. */
  readonly calls: CallExpression[];
  hasLoop: boolean;
  /** The length of its source. */
  tokens: number;
}

export interface ParsedChunk {
  readonly main: FunctionDefinition;
  readonly usedGlobals: ReadonlySet<string>;
  /** The expression that each local is declared with, in the order of the source. */
  readonly initializers: ReadonlyMap<Variable, Expression>;
  /** In the order in which the functions end, which puts a local function before its callers. */
  readonly outlines: readonly Outline[];
}

export type Constant = undefined | boolean | number | string;

export type Target =
  | { readonly kind: 'variable'; readonly variable: Variable }
  | { readonly kind: 'global'; readonly name: string; readonly line: number }
  | { readonly kind: 'index'; readonly subject: Expression; readonly key: Expression; readonly line: number };

export interface CallExpression {
  readonly kind: 'call';
  /** The function, or with a `method`, the object. */
  readonly subject: Expression;
  readonly method: string | undefined;
  readonly args: readonly Expression[];
  readonly line: number;
}

export interface BinaryExpression {
  readonly kind: 'binary';
  readonly operator: string;
  readonly subject: Expression;
  readonly right: Expression;
  readonly line: number;
}

export interface Field {
  /** None for an item of the list. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly line: number;
}

export type Expression =
  | Target
  | CallExpression
  | BinaryExpression
  | { readonly kind: 'constant'; readonly value: Constant }
  | { readonly kind: 'vararg' }
  | { readonly kind: 'function'; readonly definition: FunctionDefinition }
  | { readonly kind: 'table'; readonly fields: readonly Field[] }
  | { readonly kind: 'parentheses'; readonly inner: Expression }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression; readonly line: number };

export interface Branch {
  readonly condition: Expression;
  readonly body: Block;
}

export interface ForLoop {
  readonly kind: 'numeric-for' | 'generic-for';
  readonly variables: readonly Variable[];
  readonly values: readonly Expression[];
  readonly body: Block;
  readonly line: number;
}

export interface Assignment {
  readonly kind: 'assignment';
  readonly targets: readonly Target[];
  readonly values: readonly Expression[];
  readonly line: number;
}

export type Statement =
  | CallExpression
  | Assignment
  | ForLoop
  | { readonly kind: 'local'; readonly variables: readonly Variable[]; readonly values: readonly Expression[] }
  | { readonly kind: 'local-function'; readonly variable: Variable; readonly definition: FunctionDefinition }
  | { readonly kind: 'do'; readonly body: Block }
  | { readonly kind: 'if'; readonly branches: readonly Branch[]; readonly otherwise: Block }
  | (Branch & { readonly kind: 'while' | 'repeat'; readonly line: number })
  | { readonly kind: 'return'; readonly values: readonly Expression[] }
  | { readonly kind: 'break' };

export type Block = readonly Statement[];
