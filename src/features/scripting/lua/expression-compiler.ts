/**
 * The expression half of the compiler. An expression becomes a run of flat JavaScript statements, and an *atom* that
 * stands for its value: a literal, a constant, a local, or a temporary.
 */

import type { Chunk } from './chunk.ts';
import { Emitter, isBoxed } from './emitter.ts';
import { Want } from './machine.ts';
import { COMPARISONS, operatorCode } from './operator-code.ts';
import { isMultiple, MAX_PLAIN_COST } from './static-analysis.ts';
import type { BinaryExpression, CallExpression, Constant, Expression, Field, FunctionDefinition } from './syntax.ts';
import { hashString, LuaTable } from './table.ts';
import { type Builtin, beforeZero, Closure, NOTHING, type OperandName } from './values.ts';

/** An expression that applies something to the one on its left. */
type Link = Extract<Expression, { subject: Expression }>;

/** A constructor stores its items in batches, which decides the value at 1 in `{[1] = 'a', 'b'}`. */
const ITEMS_PER_BATCH = 50;
/** Comparing strings up to this long allocates too little to count. */
const SHORT_STRING = 128;

export abstract class ExpressionCompiler extends Emitter {
  private calleesCost = 0;

  constructor(
    chunk: Chunk,
    definition: FunctionDefinition,
    /** The code being compiled runs at most once in a run of the script. */
    protected runsOnce: boolean,
  ) {
    super(chunk, definition);
  }

  /** A chain such as `a.b:c() + 1 + 2` can be of any length, so it is walked in a loop, from its far left. */
  protected value(expression: Expression): string {
    if (!('subject' in expression)) return this.operand(expression);
    const base = this.top;
    const links: Link[] = [];
    let first: Expression = expression;
    for (; 'subject' in first; first = first.subject) links.push(first);
    return links.reduceRight((atom, link) => this.link(link, atom, base), this.operand(first));
  }

  /** An atom that keeps its value whatever is evaluated after it. */
  protected stableValue(expression: Expression): string {
    const base = this.top;
    return this.stable(expression, this.value(expression), base);
  }

  /** JavaScript for whether the expression is true. */
  protected condition(expression: Expression): string {
    const base = this.top;
    const atom = this.value(expression);
    this.top = base;
    return truth(expression, atom);
  }

  /** The code of a list of all the values, after those in `leading`. */
  protected list(expressions: readonly Expression[], leading: readonly string[] = []): string {
    const last = expressions.at(-1);
    const isOpen = last !== undefined && isMultiple(last);
    const atoms = [...leading, ...expressions.slice(0, isOpen ? -1 : undefined).map((each) => this.stableValue(each))];
    if (!isOpen) return `[${atoms.join(', ')}]`;
    const rest = this.results(last);
    return atoms.length === 0 ? `listOf(${rest})` : `append([${atoms.join(', ')}], ${rest})`;
  }

  /** Evaluates all the expressions, and gives `count` atoms: padded with nil, or with the results of a last call. */
  protected exactly(count: number, expressions: readonly Expression[]): string[] {
    const last = expressions.at(-1);
    const isSpread = last !== undefined && isMultiple(last) && count > expressions.length;
    const atoms = expressions.slice(0, isSpread ? -1 : undefined).map((expression) => this.stableValue(expression));
    const rest = isSpread ? this.store(`listOf(${this.results(last)})`) : undefined;
    for (let i = 0; atoms.length < count; i++) atoms.push(rest ? `${rest}[${i}]` : 'undefined');
    return atoms.slice(0, count);
  }

  /** An atom for all the results of a call or of `...`. */
  protected results(expression: Expression): string {
    return expression.kind === 'call' ? this.call(expression, Want.all) : 'varargs';
  }

  protected call(call: CallExpression, want: number | 'tail'): string {
    const base = this.top;
    return this.callOn(call, this.value(call.subject), base, want);
  }

  /** A closure with no upvalues that is made at most once in a run is hoisted into a constant. */
  protected closure(definition: FunctionDefinition): string {
    const { chunk } = this;
    const prototype = chunk.prototypeOf(definition);
    const cells = this.captures(definition).map((variable) => this.cell(variable));
    if (cells.length === 0 && this.runsOnce) return chunk.constant(new Closure(prototype, NOTHING));
    const upvalues = cells.length > 0 ? `[${cells.join(', ')}]` : 'NOTHING';
    return this.store(`closure(${chunk.constant(prototype)}, ${upvalues})`);
  }

  protected operandName(expression: Expression): OperandName | undefined {
    const bare = unwrap(expression);
    if (bare.kind === 'global') return { kind: 'global', name: bare.name };
    if (bare.kind === 'index') return { kind: 'field', name: beforeZero(constantString(bare.key) ?? '?') };
    if (bare.kind !== 'variable') return undefined;
    return { kind: this.definition.upvalues.includes(bare.variable) ? 'upvalue' : 'local', name: bare.variable.name };
  }

  private stable(expression: Expression, atom: string, base: number): string {
    const bare = unwrap(expression);
    return bare.kind === 'variable' && isBoxed(bare.variable) ? this.store(atom, base) : atom;
  }

  private operand(expression: Exclude<Expression, Link>): string {
    switch (expression.kind) {
      case 'constant':
        return this.constant(expression.value);
      case 'variable': {
        const { variable } = expression;
        const mayChange = isBoxed(variable) && this.definition.upvalues.includes(variable);
        return mayChange ? this.store(this.reference(variable)) : this.reference(variable);
      }
      case 'global':
        return this.global(expression.name, expression.line);
      case 'vararg':
        return 'varargs[0]';
      case 'function':
        return this.closure(expression.definition);
      case 'table':
        return this.table(expression.fields);
      case 'parentheses':
        return this.value(expression.inner);
      case 'unary':
        return this.unary(expression.operator, expression.operand, expression.line);
    }
  }

  private constant(value: Constant): string {
    return typeof value === 'string' ? this.chunk.constant(value) : String(value);
  }

  private global(name: string, line: number): string {
    return (
      this.fixedMember(this.chunk.analysis.globals, name) ??
      this.field('m.globals', name, this.chunk.site(line), this.top)
    );
  }

  private link(link: Link, subject: string, base: number): string {
    if (link.kind === 'call') return this.callOn(link, subject, base, Want.first);
    if (link.kind === 'binary') return this.binary(link, subject, base);
    const site = this.chunk.site(link.line, this.operandName(link.subject));
    const name = constantString(link.key);
    if (name !== undefined) return this.field(subject, name, site, base);
    return this.storeOutcome(`index(m, ${subject}, ${this.value(link.key)}, ${site})`, base);
  }

  private field(subject: string, name: string, site: number, base: number): string {
    return (
      this.fixedMember(this.chunk.valueFor(subject), name) ??
      this.storeOutcome(`field(m, ${subject}, ${this.chunk.constant(name)}, ${hashString(name)}, ${site})`, base)
    );
  }

  /** The only tables known before the run are read-only libraries, whose functions and read-only tables never change. */
  private fixedMember(holder: unknown, name: string): string | undefined {
    const member = holder instanceof LuaTable ? holder.get(name) : undefined;
    const isFixed = typeof member === 'function' || (member instanceof LuaTable && member.isReadOnly);
    return isFixed ? this.chunk.constant(member) : undefined;
  }

  private callOn(call: CallExpression, atom: string, base: number, want: number | 'tail'): string {
    const { method, line } = call;
    const subject = this.stable(call.subject, atom, base);
    const direct = this.directCall(call, subject);
    if (direct !== undefined) return this.store(want === Want.first ? `firstOf(${direct})` : direct, base);
    const subjectSite = this.chunk.site(line, this.operandName(call.subject));
    const callee =
      method === undefined ? this.specialized(subject, call) : this.field(subject, method, subjectSite, this.top);
    const site = method === undefined ? subjectSite : this.chunk.site(line, { kind: 'method', name: method });
    const operands = `${callee}, ${this.list(call.args, method === undefined ? [] : [subject])}, ${site}`;
    const mayYield = !this.chunk.analysis.isImmediate(call);
    return this.storeOutcome(
      want === 'tail' ? `m.tailCall(${operands})` : `m.call(${operands}, ${want})`,
      base,
      mayYield,
    );
  }

  /** The code of the call, if it is sure to go to a plain function. That one notes its sites in the caller's frame. */
  private directCall(call: CallExpression, closure: string): string | undefined {
    const { chunk } = this;
    const definition = chunk.analysis.calleeOf(call);
    const cost = definition && chunk.analysis.plainCost(definition);
    if (definition === undefined || cost === undefined || this.calleesCost + cost > MAX_PLAIN_COST) return undefined;
    this.calleesCost += cost;
    const prototype = chunk.constant(chunk.prototypeOf(definition));
    const upvalues = this.captures(definition).length > 0 ? `${closure}.upvalues` : 'undefined';
    const operands = ['m', upvalues, ...this.exactly(definition.parameters.length, call.args)];
    return `(${prototype}.code ?? ${prototype}.link())(${operands.join(', ')})`;
  }

  private specialized(callee: string, { args }: CallExpression): string {
    const specialize = (this.chunk.valueFor(callee) as Builtin | undefined)?.specialize;
    if (specialize === undefined) return callee;
    return this.chunk.constant(specialize(args.map((each) => (each.kind === 'constant' ? each.value : undefined))));
  }

  private unary(operator: string, operand: Expression, line: number): string {
    const base = this.top;
    if (operator === 'not') return this.store(`!(${this.condition(operand)})`, base);
    const atom = this.value(operand);
    const site = this.chunk.site(line, this.operandName(operand));
    if (operator === '#') return this.store(`length(m, ${atom}, ${site})`, base);
    return this.store(operatorCode('negate', atom, atom, site, this.mayHaveMetamethods), base);
  }

  private binary(expression: BinaryExpression, left: string, base: number): string {
    const { operator, subject, right, line } = expression;
    if (operator === 'and' || operator === 'or') {
      const target = this.store(left, base);
      this.emit(`if (${operator === 'or' ? '!' : ''}(${truth(subject, target)})) {`);
      this.top = base;
      this.store(this.value(right), base);
      this.emit('}');
      return target;
    }
    const a = operator === '..' ? this.stable(subject, left, base) : left;
    const b = this.value(right);
    const site = this.chunk.site(
      line,
      this.operandName(subject),
      this.operandName(operator === '..' ? firstPiece(right) : right),
    );
    if (operator === '..') return this.storeOutcome(`concat(m, ${a}, ${b}, ${site})`, base);
    if ((operator === '==' || operator === '~=') && mayBeLongString(subject) && mayBeLongString(right)) {
      this.emit(`if (typeof ${a} === 'string' && ${a}.length > ${SHORT_STRING}) comparing(${a}, ${b});`);
    }
    return this.store(operatorCode(operator, a, b, site, this.mayHaveMetamethods), base);
  }

  private table(fields: readonly Field[]): string {
    const items = fields.filter(({ key }) => key === undefined).map(({ value }) => value);
    const last = fields.at(-1);
    const isOpen = last !== undefined && last.key === undefined && isMultiple(last.value);
    const sizes = `${presize(items.length - Number(isOpen))}, ${presize(fields.length - items.length)}`;
    const base = this.top;
    if (items.length === fields.length && items.length <= ITEMS_PER_BATCH) {
      // The table keeps the list, so it must be a new one and not a call's own results.
      const list = isOpen && items.length === 1 ? `append([], ${this.results(items[0])})` : this.list(items);
      return this.store(`table(${list}, ${sizes})`, base);
    }
    const table = this.store(`table([], ${sizes})`);
    let stored = 0;
    let batch: string[] = [];
    const flush = (list: string): void => {
      this.emit(`${table}.putItems(${stored}, ${list});`);
      stored += batch.length;
      batch = [];
      this.top = base + 1;
    };
    for (const field of isOpen ? fields.slice(0, -1) : fields) {
      if (field.key !== undefined) this.keyedField(table, field.key, field);
      else if (batch.push(this.stableValue(field.value)) === ITEMS_PER_BATCH) flush(this.list([], batch));
    }
    if (isOpen || batch.length > 0) flush(this.list(isOpen ? [last.value] : [], batch));
    return table;
  }

  private keyedField(table: string, key: Expression, { value, line }: Field): void {
    const base = this.top;
    this.emit(`assign(m, ${table}, ${this.value(key)}, ${this.value(value)}, ${this.chunk.site(line)});`);
    this.top = base;
  }
}

function unwrap(expression: Expression): Expression {
  return expression.kind === 'parentheses' ? unwrap(expression.inner) : expression;
}

/** To Lua, `a .. b .. c` is one operation, in which the value of `b .. c` goes by the name of `b`. */
function firstPiece(expression: Expression): Expression {
  const bare = unwrap(expression);
  return bare.kind === 'binary' && bare.operator === '..' ? bare.subject : bare;
}

function constantString(expression: Expression): string | undefined {
  const bare = unwrap(expression);
  return bare.kind === 'constant' && typeof bare.value === 'string' ? bare.value : undefined;
}

function mayBeLongString(expression: Expression): boolean {
  const bare = unwrap(expression);
  return bare.kind !== 'constant' || String(bare.value).length > SHORT_STRING;
}

function truth(expression: Expression, atom: string): string {
  const isBoolean =
    'operator' in expression && (expression.operator === 'not' || COMPARISONS.includes(expression.operator));
  return isBoolean ? atom : `${atom} !== undefined && ${atom} !== false`;
}

/**
 * Lua keeps a constructor's sizes to four significant bits, rounding up. It shows in the length of a list with holes.
 */
function presize(count: number): number {
  return count < 16 ? count : 2 * presize(Math.ceil(count / 2));
}
