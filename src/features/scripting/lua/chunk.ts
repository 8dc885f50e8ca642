/**
 * What the functions of one chunk share, and the step from their JavaScript to something that runs.
 *
 * The generated code is the sandbox's boundary, and no text of the script crosses it. Strings, and all other values
 * that are known before the run, are handed in as the constants `k0`, `k1` and so on. What error messages need stays
 * in a table of sites. Only numbers are written out.
 */

import { compile } from '../../../platform/compile.ts';
import { join } from './memory.ts';
import * as operators from './operators.ts';
import type { StaticAnalysis } from './static-analysis.ts';
import type { FunctionDefinition } from './syntax.ts';
import type { LuaValue, OperandName, Prototype, Site } from './values.ts';

/** A function that never yields is an ordinary JavaScript function, which a caller that knows it calls by name. */
export interface Plain {
  readonly name: string;
  /** The most lines that one call can run, with those of the plain functions that it calls. */
  readonly cost: number;
}

export interface Compiled {
  readonly prototype: Prototype;
  readonly plain: Plain | undefined;
}

export class Chunk {
  readonly compiled = new Map<FunctionDefinition, Compiled>();
  private readonly names = new Map<LuaValue | Prototype, string>();
  private readonly values = new Map<string, LuaValue | Prototype>();
  private readonly sites: Site[] = [{ line: 1, operands: [] }];
  private readonly plainFunctions: string[] = [];
  private readonly generators = new Map<Prototype, string>();

  constructor(
    private readonly chunkName: string,
    readonly analysis: StaticAnalysis,
  ) {}

  /** The body of a function that takes the operators and `k`, and gives each prototype's code. */
  get source(): string {
    const constants = Array.from(this.values.keys(), (name, i) => `var ${name} = k[${i}];`);
    const generators = `return [${join([...this.generators.values()], ',\n')}];`;
    return join(["'use strict';", ...constants, ...this.plainFunctions, generators], '\n');
  }

  /** The atom that stands for the value. */
  constant(value: LuaValue | Prototype): string {
    let name = this.names.get(value);
    if (name === undefined) {
      name = `k${this.names.size}`;
      this.names.set(value, name);
      this.values.set(name, typeof value === 'string' ? intern(value) : value);
    }
    return name;
  }

  /** What the atom stands for, if `constant` gave it. */
  valueFor(atom: string): unknown {
    return this.values.get(atom);
  }

  site(line: number, ...operands: (OperandName | undefined)[]): number {
    return this.sites.push({ line, operands }) - 1;
  }

  /** Returns its name. */
  addPlainFunction(parameters: string, body: string): string {
    const name = `f${this.plainFunctions.length}`;
    this.plainFunctions.push(`function ${name}(${parameters}) {\n${body}\n}`);
    return name;
  }

  /** The prototype gets its code from `link`. */
  addGenerator(body: string): Prototype {
    const prototype = { code: undefined as never, chunkName: this.chunkName, sites: this.sites };
    this.generators.set(prototype, `function* (m, up, args) {\n${body}\n}`);
    return prototype;
  }

  link(): void {
    const scope = { ...operators, k: [...this.values.values()] };
    const codes = compile<Prototype['code'][]>(this.source, Object.keys(scope))(...Object.values(scope));
    for (const [i, prototype] of [...this.generators.keys()].entries()) prototype.code = codes[i];
  }
}

/** V8 interns property names, and compares such strings by their address. */
function intern(text: string): string {
  return Object.keys({ [text]: true })[0];
}
