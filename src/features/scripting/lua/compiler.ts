/**
 * Compiles Lua to JavaScript: each function to a generator, for the machine to drive. `return t.n + 1` becomes
 *
 *     if ((t0 = field(m, v0, k0, 143, 1)) === PENDING) t0 = yield;
 *     t0 = typeof t0 === 'number' ? t0 + 1 : yield arithmetic(m, 0, t0, 1, 2);
 *     return t0;
 *
 * With `static-analysis.ts`, most functions of a real script turn out to have no `yield` at all. Such a function is
 * *plain*. It becomes an ordinary JavaScript function, and a call by its name needs no frame or list of arguments.
 *
 * The whole source is parsed at once, so that every syntax error shows as it loads. But a function is translated, and
 * handed to V8, only when it is first called.
 *
 * Inner functions are not nested in the output. V8 makes a new prototype for each generator function that is created,
 * which is slow, so each is created once and a Lua closure carries its upvalues by itself.
 */

import { Chunk } from './chunk.ts';
import { isBoxed } from './emitter.ts';
import { ExpressionCompiler } from './expression-compiler.ts';
import { Want } from './machine.ts';
import { join } from './memory.ts';
import { parse } from './parser.ts';
import { type Seal, StaticAnalysis } from './static-analysis.ts';
import type {
  Assignment,
  Block,
  Branch,
  Expression,
  ForLoop,
  FunctionDefinition,
  Statement,
  Target,
  Variable,
} from './syntax.ts';
import { Closure, NOTHING } from './values.ts';

/** Throws a LuaError if the source is faulty. */
export function compile(source: string, chunkName: string, seal?: Seal): Closure {
  const { chunk, main } = prepare(source, chunkName, seal);
  return new Closure(chunk.prototypeOf(main), NOTHING);
}

export function prepare(source: string, chunkName: string, seal?: Seal): { chunk: Chunk; main: FunctionDefinition } {
  const parsed = parse(source, chunkName);
  const { main } = parsed;
  const chunk: Chunk = new Chunk(chunkName, new StaticAnalysis(seal, parsed), (definition) =>
    new FunctionCompiler(chunk, definition, definition === main && seal !== undefined).translate(),
  );
  return { chunk, main };
}

class FunctionCompiler extends ExpressionCompiler {
  private labels = 0;

  translate(): string {
    const { parameters, usesVarargs, argumentTable, body } = this.definition;
    const cells = parameters.map((parameter) => this.cell(parameter));
    const extra = `args.slice(${parameters.length})`;
    for (const [i, parameter] of parameters.entries()) if (isBoxed(parameter)) this.declare(parameter, cells[i]);
    if (usesVarargs) this.emit(`const varargs = ${extra};`);
    if (argumentTable !== undefined) this.declare(argumentTable, usesVarargs ? 'undefined' : `argumentTable(${extra})`);
    this.block(body);
    const declarations = this.names.size > 0 ? `var ${[...this.names].join(', ')};` : '';
    const code = `${declarations}\n${join(this.lines, '\n')}\nreturn NOTHING;`;
    if (this.chunk.prototypeOf(this.definition).isPlain)
      return `function (${['m', 'up', ...cells].join(', ')}) {\nm.fuel--;\n${code}\n}`;
    const unpacking = cells.map((cell, i) => `${cell} = args[${i}];`).join(' ');
    return `function* (m, up, args) {\n${unpacking}\n${code}\n}`;
  }

  /** Constant propagation: a variable that only ever holds one constant is replaced by it. */
  private declare(variable: Variable, code: string): void {
    if (!variable.isReassigned && this.chunk.valueFor(code) !== undefined)
      this.chunk.analysis.noteConstant(variable, code);
    else this.emit(`${this.cell(variable)} = ${isBoxed(variable) ? `{ value: ${code} }` : code};`);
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
        return this.localFunction(statement.variable, statement.definition);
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
  }

  private localFunction(variable: Variable, definition: FunctionDefinition): void {
    if (isBoxed(variable)) {
      this.declare(variable, 'undefined');
      this.emit(`${this.reference(variable)} = ${this.closure(definition)};`);
    } else {
      this.local([variable], [{ kind: 'function', definition }]);
    }
  }

  private declareAll(variables: readonly Variable[], atoms: readonly string[]): void {
    for (let i = 0; i < variables.length; i++) this.declare(variables[i], atoms[i] ?? 'undefined');
  }

  /** Everything is evaluated before anything is assigned, so that `a, b = b, a` swaps. */
  private assignment({ targets, values, line }: Assignment): void {
    const hold = (atom: string): string => (targets.length > 1 ? this.store(atom) : atom);
    const assigners = targets.map((target) => this.assigner(target, line, hold));
    const atoms = this.exactly(targets.length, values).map(hold);
    for (let i = targets.length - 1; i >= 0; i--) this.emit(assigners[i](atoms[i]));
  }

  private assigner(target: Target, line: number, hold: (atom: string) => string): (atom: string) => string {
    if (target.kind === 'variable') return (atom) => `${this.reference(target.variable)} = ${atom};`;
    const [subject, key, site] =
      target.kind === 'global'
        ? ['m.globals', this.chunk.constant(target.name), this.chunk.site(line)]
        : [
            hold(this.value(target.subject)),
            hold(this.value(target.key)),
            this.chunk.site(line, this.operandName(target.subject)),
          ];
    return (atom) => {
      const code = `assign(m, ${subject}, ${key}, ${atom}, ${site})`;
      return this.mayHaveMetamethods ? `if (${code} === PENDING) yield;` : `${code};`;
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
    const { runsOnce } = this;
    this.runsOnce = false;
    this.emit(`for (${header}) {`);
    compileBody();
    this.runsOnce = runsOnce;
    this.emit(`if (--m.fuel < 0) yield pauseAt(m, ${this.chunk.site(line)}); }`);
  }

  private numericFor({ variables, values, body, line }: ForLoop): void {
    const site = this.chunk.site(line);
    const [counter, limit, step] = values
      .map((value) => this.stableValue(value))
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
    const traversal = isOneCall ? this.chunk.analysis.libraryName(first.subject) : undefined;
    const base = this.top;
    this.loop(';;', line, () => {
      const current = this.temporary();
      let atoms: string[];
      if (traversal === 'ipairs') {
        this.emit(`if ((${current} = ${state}.get(++${control})) === undefined) break;`);
        atoms = [control, current];
      } else if (traversal === 'pairs') {
        this.emit(
          `m.frame.site = ${site}; if ((${current} = ${state}.seek(${state}.positionAfter(${control}))) < 0) break;`,
        );
        atoms = [this.store(`${control} = ${state}.keyAt(${current})`), `${state}.valueAt(${current})`];
      } else {
        this.storeOutcome(`iterate(m, ${iterator}, ${state}, ${control}, ${site})`, base, true);
        this.emit(`if ((${control} = (${current} = listOf(${current}))[0]) === undefined) break;`);
        atoms = variables.map((_, i) => `${current}[${i}]`);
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
