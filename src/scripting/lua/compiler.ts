/**
 * Compiles Lua to JavaScript: each function to a generator, for the machine to drive. `return t.n + 1` becomes
 *
 *     if ((t0 = field(m, v0, k[0], 143, 1)) === PENDING) t0 = yield;
 *     t0 = typeof t0 === 'number' ? t0 + 1 : yield arithmetic(m, 0, t0, 1, 2);
 *     return t0;
 *
 * The generated code is the edge of the sandbox, and no text of the script crosses it. Variables are numbered, strings
 * stay in the table `k`, and what error messages need stays in a table of sites. Only numbers are written out.
 *
 * Inner functions are not nested in the output. V8 makes a new prototype for each generator function that is created,
 * which is slow, so each is created once and a Lua closure carries its upvalues by itself.
 */
import { compileFunction } from 'node:vm';
import { type Chunk, ExpressionCompiler, isBoxed, isMultiple } from './expression-compiler.ts';
import { Foresight, type Seal } from './foresight.ts';
import { Want } from './machine.ts';
import * as operators from './operators.ts';
import { parse } from './parser.ts';
import type { Assignment, Block, Branch, Expression, ForLoop, Statement, Target, Variable } from './syntax.ts';
import { Closure, NOTHING, type Prototype, type Site } from './values.ts';

/** Throws a LuaError if the source is faulty. */
export function compile(source: string, chunkName: string, seal?: Seal): Closure {
  const { main, usedGlobals } = parse(source, chunkName);
  const strings = new Map<string, number>();
  const sites: Site[] = [{ line: 1, operands: [] }];
  const functions: string[] = [];
  const chunk: Chunk = {
    foresight: new Foresight(seal, usedGlobals),
    string(text) {
      if (!strings.has(text)) strings.set(text, strings.size);
      return `k[${strings.get(text)}]`;
    },
    site: (line, ...operands) => sites.push({ line, operands }) - 1,
    prototype: (definition) => `prototypes[${functions.push(new FunctionCompiler(chunk, definition).compile()) - 1}]`,
  };
  chunk.prototype(main);

  const prototypes: Prototype[] = [];
  const scope = { ...operators, prototypes, k: Array.from(strings.keys(), intern) };
  const link = compileFunction(`'use strict'; return [${functions.join(',\n')}];`, Object.keys(scope));
  for (const code of link(...Object.values(scope))) prototypes.push({ code, chunkName, sites });
  return new Closure(prototypes[prototypes.length - 1], NOTHING);
}

/** V8 keeps one copy of each property name, and compares such strings by their address. */
function intern(text: string): string {
  return Object.keys({ [text]: true })[0];
}

class FunctionCompiler extends ExpressionCompiler {
  private labels = 0;

  compile(): string {
    const { parameters, usesVarargs, argumentTable, body } = this.definition;
    const extra = `args.slice(${parameters.length})`;
    for (const [i, parameter] of parameters.entries()) this.declare(parameter, `args[${i}]`);
    if (usesVarargs) this.emit(`const varargs = ${extra};`);
    if (argumentTable !== undefined) this.declare(argumentTable, usesVarargs ? 'undefined' : `argumentTable(${extra})`);
    this.block(body);
    const declarations = this.names.size > 0 ? `var ${[...this.names].join(', ')};` : '';
    return `function* (m, up, args) {\n${declarations}\n${this.lines.join('\n')}\nreturn NOTHING;\n}`;
  }

  private declare(variable: Variable, code: string): void {
    this.emit(`${this.cell(variable)} = ${isBoxed(variable) ? `{ value: ${code} }` : code};`);
  }

  private block(block: Block): void {
    const base = this.top;
    for (const statement of block) {
      this.statement(statement);
      this.top = base;
    }
  }

  private statement(statement: Statement): unknown {
    switch (statement.kind) {
      case 'call':
        return this.call(statement, Want.all);
      case 'assignment':
        return this.assignment(statement);
      case 'local':
        return this.local(statement.variables, statement.values);
      case 'local-function':
        if (isBoxed(statement.variable)) this.declare(statement.variable, 'undefined');
        return this.emit(`${this.place(statement.variable)} = ${this.closure(statement.definition)};`);
      case 'do':
        return this.block(statement.body);
      case 'if':
        return this.conditional(statement.branches, statement.otherwise);
      case 'while':
        return this.loop(';;', statement.line, () => {
          this.emit(`if (!(${this.condition(statement.condition)})) break;`);
          this.block(statement.body);
        });
      case 'repeat':
        return this.loop(';;', statement.line, () => {
          this.block(statement.body);
          this.emit(`if (${this.condition(statement.condition)}) break;`);
        });
      case 'numeric-for':
        return this.numericFor(statement);
      case 'generic-for':
        return this.genericFor(statement);
      case 'return':
        return this.emit(`return ${this.returned(statement.values)};`);
      case 'break':
        return this.emit('break;');
    }
  }

  private local(variables: readonly Variable[], values: readonly Expression[]): void {
    this.declareAll(variables, this.exactly(variables.length, values));
    for (const [i, variable] of variables.entries()) this.chunk.foresight.noteDeclaration(variable, values[i]);
  }

  private declareAll(variables: readonly Variable[], atoms: readonly string[]): void {
    for (const [i, variable] of variables.entries()) this.declare(variable, atoms[i] ?? 'undefined');
  }

  /** Evaluates all the expressions, and gives `count` atoms: padded with nil, or with the results of a last call. */
  private exactly(count: number, expressions: readonly Expression[]): string[] {
    const last = expressions.at(-1);
    const isSpread = last !== undefined && isMultiple(last) && count > expressions.length;
    const atoms = expressions.slice(0, isSpread ? -1 : undefined).map((expression) => this.steadyValue(expression));
    const rest = isSpread ? this.store(`listOf(${this.results(last)})`) : undefined;
    return Array.from({ length: count }, (_, i) => atoms[i] ?? (rest ? `${rest}[${i - atoms.length}]` : 'undefined'));
  }

  /** Everything is evaluated before anything is assigned, so that `a, b = b, a` swaps. */
  private assignment({ targets, values, line }: Assignment): void {
    const hold = (atom: string): string => (targets.length > 1 ? this.store(atom) : atom);
    const assigners = targets.map((target) => this.assigner(target, line, hold));
    const atoms = this.exactly(targets.length, values).map(hold);
    for (let i = targets.length - 1; i >= 0; i--) this.emit(assigners[i](atoms[i]));
  }

  private assigner(target: Target, line: number, hold: (atom: string) => string): (atom: string) => string {
    if (target.kind === 'variable') return (atom) => `${this.place(target.variable)} = ${atom};`;
    const [subject, key, site] =
      target.kind === 'global'
        ? ['m.globals', this.chunk.string(target.name), this.chunk.site(line)]
        : [
            hold(this.value(target.subject)),
            hold(this.value(target.key)),
            this.chunk.site(line, this.naming(target.subject)),
          ];
    return (atom) => {
      const code = `assign(m, ${subject}, ${key}, ${atom}, ${site})`;
      return this.mayMeetMetamethods ? `if (${code} === PENDING) yield;` : `${code};`;
    };
  }

  /** Branches leave a labelled block, so that a long run of `elseif` does not nest. */
  private conditional(branches: readonly Branch[], otherwise: Block): void {
    const label = `branches${this.labels++}`;
    this.emit(`${label}: {`);
    for (const { condition, body } of branches) {
      this.emit(`if (${this.condition(condition)}) {`);
      this.block(body);
      this.emit(`break ${label}; }`);
    }
    this.block(otherwise);
    this.emit('}');
  }

  private loop(header: string, line: number, compileBody: () => void): void {
    this.emit(`for (${header}) {`);
    compileBody();
    this.emit(`if (--m.fuel < 0) yield pauseAt(m, ${this.chunk.site(line)}); }`);
  }

  private numericFor({ variables, values, body, line }: ForLoop): void {
    const site = this.chunk.site(line);
    const [counter, limit, step] = values
      .map((value) => this.steadyValue(value))
      .map((atom, which) => this.store(`loopBound(m, ${atom}, ${which}, ${site})`));
    const isInRange = `${step} > 0 ? ${counter} <= ${limit} : ${counter} >= ${limit}`;
    this.loop(`${counter} -= ${step}; ${counter} += ${step}, ${isInRange}; `, line, () => {
      this.declare(variables[0], counter);
      this.block(body);
    });
  }

  /** Where the iterator is known to come from `ipairs` or `pairs`, the loop walks the table by itself. */
  private genericFor({ variables, values, body, line }: ForLoop): void {
    const [iterator, state, control] = this.exactly(3, values).map((atom) => this.store(atom));
    const site = this.chunk.site(line, { kind: 'local', name: '(for generator)' });
    const [first] = values;
    const isOneCall = values.length === 1 && first.kind === 'call' && first.method === undefined;
    const traversal = isOneCall ? this.chunk.foresight.libraryName(first.subject) : undefined;
    const base = this.top;
    this.loop(';;', line, () => {
      const turn = this.temporary();
      let atoms: string[];
      if (traversal === 'ipairs') {
        this.emit(`if ((${turn} = ${state}.get(++${control})) === undefined) break;`);
        atoms = [control, turn];
      } else if (traversal === 'pairs') {
        this.emit(
          `m.frame.site = ${site}; if ((${turn} = ${state}.seek(${state}.positionAfter(${control}))) < 0) break;`,
        );
        atoms = [this.store(`${control} = ${state}.keyAt(${turn})`), `${state}.valueAt(${turn})`];
      } else {
        this.storeOutcome(`iterate(m, ${iterator}, ${state}, ${control}, ${site})`, base, true);
        this.emit(`if ((${control} = (${turn} = listOf(${turn}))[0]) === undefined) break;`);
        atoms = variables.map((_, i) => `${turn}[${i}]`);
      }
      this.declareAll(variables, atoms);
      this.top = base;
      this.block(body);
    });
  }

  private returned(values: readonly Expression[]): string {
    if (values.length !== 1) return this.list(values);
    const [only] = values;
    if (only.kind === 'call') return this.call(only, 'tail');
    return only.kind === 'vararg' ? this.results(only) : this.value(only);
  }
}
