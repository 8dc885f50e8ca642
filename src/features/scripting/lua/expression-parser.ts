/** The expression half of the parser: recursive descent, with precedence climbing for the operators. */
import type { Lexer } from './lexer.ts';
import { Scope } from './scope.ts';
import type { Block, CallExpression, Expression, Field, FunctionDefinition, Outline, Target } from './syntax.ts';

/** How tightly each operator binds to its left and to its right. Less on the right makes it right-associative. */
const BINDING = new Map(
  Object.entries<readonly [left: number, right: number]>({
    or: [1, 1],
    and: [2, 2],
    '<': [3, 3],
    '>': [3, 3],
    '<=': [3, 3],
    '>=': [3, 3],
    '==': [3, 3],
    '~=': [3, 3],
    '..': [5, 4],
    '+': [6, 6],
    '-': [6, 6],
    '*': [7, 7],
    '/': [7, 7],
    '%': [7, 7],
    '^': [10, 9],
  }),
);
const UNARY_BINDING = 8;
export const MAX_NESTING = 200;
/** Lua keeps a function's locals, and every list of values, in this many registers. */
const MAX_REGISTERS = 250;

export abstract class ExpressionParser {
  readonly usedGlobals = new Set<string>();
  protected readonly outlines: Outline[] = [];
  protected scope: Scope;
  protected nesting = 0;

  constructor(protected readonly lexer: Lexer) {
    this.scope = new Scope(lexer, undefined, 0);
  }

  protected abstract statements(): Block;

  /** Bounds the recursion, of the parser and of all that walks its tree. The caller counts down again. */
  protected nest(): void {
    if (++this.nesting > MAX_NESTING) throw this.lexer.limitError('chunk has too many syntax levels');
  }

  /** Reads the statements of the current scope's function. */
  protected finishFunction(): FunctionDefinition {
    const { definition, outline } = this.scope;
    const start = this.lexer.tokenCount;
    definition.body = this.statements();
    outline.tokens = this.lexer.tokenCount - start;
    this.outlines.push(outline);
    return definition;
  }

  /** Stops before an operator that binds no tighter than `limit`. */
  protected expression(limit = 0): Expression {
    const { lexer } = this;
    this.nest();
    let subject = this.operand();
    for (let binding = BINDING.get(lexer.token.type); binding && binding[0] > limit; ) {
      const operator = lexer.advance().type;
      const left = this.readHere(subject);
      const right = this.expression(binding[1]);
      subject = { kind: 'binary', operator, subject: left, right, line: lexer.previousLine };
      binding = BINDING.get(lexer.token.type);
    }
    this.nesting--;
    return subject;
  }

  protected expressions(): Expression[] {
    const list = [this.expression()];
    while (this.lexer.accept(',')) {
      if (this.scope.locals.length + list.length >= MAX_REGISTERS) {
        throw this.lexer.error('function or expression too complex');
      }
      list.push(this.readHere(list.pop() as Expression), this.expression());
    }
    return list;
  }

  /** A name or a parenthesis, and the fields and calls that follow it. */
  protected suffixed(): Expression {
    const { lexer } = this;
    for (let subject = this.prefix(); ; ) {
      const { type } = lexer.token;
      if (type === '(' || type === '{' || type === '<string>') subject = this.call(subject, undefined);
      else if (type === '[') subject = { kind: 'index', subject, key: this.bracketed(), line: lexer.previousLine };
      else if (lexer.accept('.')) subject = this.field(subject);
      else if (lexer.accept(':')) subject = this.call(this.readHere(subject), lexer.name());
      else return subject;
    }
  }

  protected named(): Target {
    const name = this.lexer.name();
    const variable = this.scope.resolve(name);
    if (variable === undefined) this.usedGlobals.add(name);
    return variable ? { kind: 'variable', variable } : { kind: 'global', name, line: this.lexer.previousLine };
  }

  protected field(subject: Expression): Target {
    return {
      kind: 'index',
      subject,
      key: { kind: 'constant', value: this.lexer.name() },
      line: this.lexer.previousLine,
    };
  }

  protected functionBody(line: number, isMethod: boolean): FunctionDefinition {
    const { lexer, scope: outer } = this;
    const scope = new Scope(lexer, outer, line);
    const { definition } = scope;
    this.scope = scope;
    lexer.expect('(');
    if (isMethod) definition.parameters.push(scope.add('self'));
    if (!lexer.at(')')) {
      do {
        if (lexer.at('<name>')) definition.parameters.push(scope.add(lexer.name()));
        else if (lexer.accept('...')) definition.isVararg = true;
        else throw lexer.error("<name> or '...' expected");
      } while (!definition.isVararg && lexer.accept(','));
    }
    if (definition.isVararg) definition.argumentTable = scope.add('arg');
    lexer.expect(')');
    this.finishFunction();
    lexer.expectClosing('end', 'function', line);
    this.scope = outer;
    return definition;
  }

  /** Lua reads a field only when it sees what the value is for, and an error names the line that it had reached by then. */
  private readHere(expression: Expression): Expression {
    const isRead = expression.kind === 'index' || expression.kind === 'global';
    return isRead ? { ...expression, line: this.lexer.previousLine } : expression;
  }

  private operand(): Expression {
    const { lexer } = this;
    switch (lexer.token.type) {
      case 'not':
      case '-':
      case '#': {
        const operator = lexer.advance().type;
        return { kind: 'unary', operator, operand: this.expression(UNARY_BINDING), line: lexer.previousLine };
      }
      case '<number>':
      case '<string>':
      case 'nil':
        return { kind: 'constant', value: lexer.advance().value };
      case 'true':
      case 'false':
        return { kind: 'constant', value: lexer.advance().type === 'true' };
      case '...':
        if (!this.scope.definition.isVararg) throw lexer.error("cannot use '...' outside a vararg function");
        this.scope.definition.usesVarargs = true;
        lexer.advance();
        return { kind: 'vararg' };
      case '{':
        return this.table();
      case 'function':
        lexer.advance();
        return { kind: 'function', definition: this.functionBody(lexer.line, false) };
      default:
        return this.suffixed();
    }
  }

  private prefix(): Expression {
    const { lexer } = this;
    const { line } = lexer;
    if (lexer.at('<name>')) return this.named();
    if (!lexer.accept('(')) throw lexer.error('unexpected symbol');
    const inner = this.expression();
    lexer.expectClosing(')', '(', line);
    return { kind: 'parentheses', inner: this.readHere(inner) };
  }

  private bracketed(): Expression {
    this.lexer.advance();
    const key = this.expression();
    this.lexer.expect(']');
    return key;
  }

  private call(subject: Expression, method: string | undefined): CallExpression {
    const { line } = this.lexer;
    const call: CallExpression = { kind: 'call', subject, method, args: this.callArguments(), line };
    this.scope.outline.calls.push(call);
    return call;
  }

  private callArguments(): Expression[] {
    const { lexer } = this;
    const { line } = lexer;
    if (lexer.at('{') || lexer.at('<string>')) return [this.operand()];
    if (!lexer.at('(')) throw lexer.error('function arguments expected');
    if (line !== lexer.previousLine) throw lexer.error('ambiguous syntax (function call x new statement)');
    lexer.advance();
    const args = lexer.at(')') ? [] : this.expressions();
    lexer.expectClosing(')', '(', line);
    if (args.length > 0) args.push(this.readHere(args.pop() as Expression));
    return args;
  }

  private table(): Expression {
    const { lexer } = this;
    const { line } = lexer;
    const fields: Field[] = [];
    lexer.advance();
    while (!lexer.at('}')) {
      let key: Expression | undefined;
      if (lexer.at('[')) key = this.bracketed();
      else if (lexer.at('<name>') && lexer.peek().type === '=') key = { kind: 'constant', value: lexer.name() };
      if (key !== undefined) lexer.expect('=');
      fields.push({ key, value: this.expression(), line: lexer.previousLine });
      if (!lexer.accept(',') && !lexer.accept(';')) break;
    }
    lexer.expectClosing('}', '{', line);
    return { kind: 'table', fields };
  }
}
