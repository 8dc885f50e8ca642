/**
 * What the compiler can tell before a chunk runs, which spares it most of its yields. Each possible yield makes V8 save
 * and restore all of a generator's variables, and a large script would otherwise have thousands.
 *
 * It holds only for a *sealed* chunk: one whose globals and libraries are read-only, and that gets no table or function
 * from other code. There, `math.floor` is always the built-in one, and no metamethod written in Lua can exist unless
 * the chunk itself names a way to `setmetatable`.
 */
import type { Expression, Variable } from './syntax.ts';

const WAYS_TO_METATABLES = ['setmetatable', '_G', 'load', 'loadstring'];
const NEVER_CALLS_BACK =
  /^(?:assert|error|i?pairs|next|raw\w+|select|tonumber|tostring|type|unpack|(?:bit|cjson|cmsgpack|math|struct)\.\w+|string\.(?!gsub)\w+|table\.(?!sort|foreach)\w+)$/;

export interface Seal {
  /** The host's own libraries, none of whose functions calls back into Lua. */
  readonly libraries: readonly string[];
}

export class Foresight {
  readonly mayMeetMetamethods: boolean;
  private readonly aliases = new Map<Variable, string>();

  constructor(
    private readonly seal: Seal | undefined,
    usedGlobals: ReadonlySet<string>,
  ) {
    this.mayMeetMetamethods = seal === undefined || WAYS_TO_METATABLES.some((name) => usedGlobals.has(name));
  }

  /** Follows the habit of `local floor = math.floor`. */
  noteDeclaration(variable: Variable, value: Expression | undefined): void {
    const name = value === undefined || variable.isReassigned ? undefined : this.libraryName(value);
    if (name !== undefined) this.aliases.set(variable, name);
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
    if (this.mayMeetMetamethods) return undefined;
    if (expression.kind === 'variable') return this.aliases.get(expression.variable);
    return expression.kind === 'global' ? expression.name : undefined;
  }
}
