/**
 * What the functions of one chunk share, and the step from their JavaScript to something that runs.
 *
 * The generated code is the sandbox's boundary, and no text of the script crosses it. Strings, and all other values
 * that are known before the run, are handed in as the constants `k0`, `k1` and so on. What error messages need stays
 * in a table of sites. Only numbers are written out.
 */

import { compile } from '../../../platform/compile.ts';
import { reading } from './memory.ts';
import * as operators from './operators.ts';
import type { StaticAnalysis } from './static-analysis.ts';
import type { FunctionDefinition } from './syntax.ts';
import { type Code, type LuaValue, type OperandName, Prototype, type Site } from './values.ts';

const CONSTANT = /\bk\d+/g;
const OPERATOR_NAMES = Object.keys(operators);
const OPERATORS = Object.values(operators);

export class Chunk {
  readonly prototypes = new Map<FunctionDefinition, Prototype>();
  private readonly names = new Map<LuaValue | Prototype, string>();
  private readonly values: Record<string, LuaValue | Prototype> = Object.create(null);
  private readonly sites: Site[] = [{ line: 1, operands: [] }];

  constructor(
    private readonly chunkName: string,
    readonly analysis: StaticAnalysis,
    /** Gives a function's JavaScript, as an expression. */
    readonly translate: (definition: FunctionDefinition) => string,
  ) {}

  /** The atom that stands for the value. */
  constant(value: LuaValue | Prototype): string {
    let name = this.names.get(value);
    if (name === undefined) {
      name = `k${this.names.size}`;
      this.names.set(value, name);
      this.values[name] = typeof value === 'string' ? intern(value) : value;
    }
    return name;
  }

  /** What the atom stands for, if `constant` gave it. */
  valueFor(atom: string): unknown {
    return atom[0] === 'k' ? this.values[atom] : undefined;
  }

  site(line: number, ...operands: (OperandName | undefined)[]): number {
    return this.sites.push({ line, operands }) - 1;
  }

  prototypeOf(definition: FunctionDefinition): Prototype {
    let prototype = this.prototypes.get(definition);
    if (prototype === undefined) {
      const isPlain = this.analysis.plainCost(definition) !== undefined;
      prototype = new Prototype(this.chunkName, this.sites, isPlain, () => this.link(definition));
      this.prototypes.set(definition, prototype);
    }
    return prototype;
  }

  private link(definition: FunctionDefinition): Code {
    const expression = reading(this.translate(definition));
    let constants = '';
    for (const name of new Set(expression.match(CONSTANT))) constants += `var ${name} = k.${name};`;
    // The parentheses tell V8 to compile the function at once, instead of parsing it twice.
    const source = reading(`'use strict';${constants}\nreturn (${expression});`);
    const code = compile<Code>(source, ['k', ...OPERATOR_NAMES])(this.values, ...OPERATORS);
    // The tree takes more memory than the code.
    definition.body = [];
    return code;
  }
}

/** V8 interns property names, and compares such strings by their address. */
function intern(text: string): string {
  // With no prototype the object is a dictionary, so V8 makes no hidden class for the name.
  const holder = Object.create(null);
  holder[text] = true;
  return Object.keys(holder)[0];
}
