/**
 * What the compiler can tell before a chunk runs, which spares it most of its yields. Each possible yield makes V8 save
 * and restore all of a generator's variables, and a large script would otherwise have thousands.
 *
 * Most of it holds only for a *sealed* chunk: one whose globals and libraries are read-only, and that gets no table or
 * function from other code. There, `math.floor` is always the built-in one, and no metamethod written in Lua can exist
 * unless the chunk names a global through which `setmetatable` can be reached.
 */
import type { Expression, FunctionDefinition, Variable } from './syntax.ts';
import type { LuaTable } from './table.ts';

const GLOBALS_REACHING_SETMETATABLE = ['setmetatable', '_G', 'load', 'loadstring'];
const NEVER_CALLS_BACK =
  /^(?:assert|error|i?pairs|next|raw\w+|select|tonumber|tostring|type|unpack|(?:bit|cjson|cmsgpack|math|struct)\.\w+|string\.(?!gsub)\w+|table\.(?!sort|foreach)\w+)$/;

export interface Seal {
  /** The host's own libraries, none of whose functions calls back into Lua. */
  readonly libraries: readonly string[];
  /** The globals, if the chunk will meet no others. Its libraries are then looked up once, as it is compiled. */
  readonly globals?: LuaTable;
}

export class StaticAnalysis {
  readonly mayHaveMetamethods: boolean;
  private readonly aliases = new Map<Variable, string>();
  private readonly definitions = new Map<Variable, FunctionDefinition>();
  private readonly constants = new Map<Variable, string>();

  constructor(
    private readonly seal: Seal | undefined,
    usedGlobals: ReadonlySet<string>,
  ) {
    this.mayHaveMetamethods = seal === undefined || GLOBALS_REACHING_SETMETATABLE.some((name) => usedGlobals.has(name));
  }

  get globals(): LuaTable | undefined {
    return this.seal?.globals;
  }

  /** Tracks the idioms `local floor = math.floor` and `local function helper()`. */
  noteDeclaration(variable: Variable, value: Expression | undefined): void {
    if (value === undefined || variable.isReassigned) return;
    const name = this.libraryName(value);
    if (name !== undefined) this.aliases.set(variable, name);
    if (value.kind === 'function') this.definitions.set(variable, value.definition);
  }

  /** Notes that the variable never holds anything but the constant that `atom` stands for. */
  noteConstant(variable: Variable, atom: string): void {
    this.constants.set(variable, atom);
  }

  constantIn(variable: Variable): string | undefined {
    return this.constants.get(variable);
  }

  /** The function that the expression is sure to be a closure of. */
  definitionOf(expression: Expression): FunctionDefinition | undefined {
    return expression.kind === 'variable' ? this.definitions.get(expression.variable) : undefined;
  }

  /** `name` or `library.name`, if the expression is sure to be that global. */
  libraryName(expression: Expression): string | undefined {
    if (expression.kind !== 'index') return this.simpleName(expression);
    const library = this.simpleName(expression.subject);
    const { key } = expression;
    return library !== undefined && key.kind === 'constant' ? `${library}.${key.value}` : undefined;
  }

  /** Whether calling it gives results at once, with no frame. */
  isImmediate(callee: Expression): boolean {
    const name = this.libraryName(callee);
    if (name === undefined) return false;
    return NEVER_CALLS_BACK.test(name) || (this.seal?.libraries.includes(name.split('.')[0]) ?? false);
  }

  private simpleName(expression: Expression): string | undefined {
    if (this.mayHaveMetamethods) return undefined;
    if (expression.kind === 'variable') return this.aliases.get(expression.variable);
    return expression.kind === 'global' ? expression.name : undefined;
  }
}
