/** Parses Lua 5.1 into the tree of `syntax.ts`. This half reads statements. */
import { ExpressionParser, MAX_NESTING } from './expression-parser.ts';
import { Lexer } from './lexer.ts';
import type { Block, Branch, Expression, ParsedChunk, Statement, Target, Variable } from './syntax.ts';

const BLOCK_ENDS = ['else', 'elseif', 'end', 'until', '<eof>'];
/** A `for` keeps its state in three locals that have no name, and they count toward the limit. */
const LOOP_STATE = 3;

/** Throws a LuaError at the first fault. */
export function parse(source: string, chunkName: string): ParsedChunk {
  return new Parser(new Lexer(source, chunkName)).chunk();
}

class Parser extends ExpressionParser {
  private readonly initializers = new Map<Variable, Expression>();

  chunk(): ParsedChunk {
    const { usedGlobals, initializers, outlines } = this;
    this.scope.definition.isVararg = true;
    const main = this.finishFunction();
    this.lexer.expect('<eof>');
    return { main, usedGlobals, initializers, outlines };
  }

  protected statements(): Block {
    const block: Statement[] = [];
    this.nest();
    while (!this.isAtBlockEnd()) {
      const statement = this.statement();
      block.push(statement);
      this.lexer.accept(';');
      if (statement.kind === 'return' || statement.kind === 'break') break;
    }
    this.nesting--;
    return block;
  }

  private isAtBlockEnd(): boolean {
    return BLOCK_ENDS.includes(this.lexer.token.type);
  }

  /** The locals that `parse` declares go out of scope after it. */
  private scoped<T>(parse: () => T): T {
    const { locals } = this.scope;
    const visible = locals.length;
    const result = parse();
    locals.length = visible;
    return result;
  }

  private block(): Block {
    return this.scoped(() => this.statements());
  }

  private loopBody(): Block {
    this.scope.outline.hasLoop = true;
    this.scope.loopDepth++;
    const body = this.statements();
    this.scope.loopDepth--;
    return body;
  }

  private statement(): Statement {
    const { lexer } = this;
    const { line } = lexer;
    if (lexer.at('<name>')) return this.callOrAssignment();
    if (lexer.accept('local')) return lexer.accept('function') ? this.localFunction() : this.local();
    if (lexer.accept('if')) return this.conditional(line);
    if (lexer.accept('while')) return this.scoped(() => this.whileLoop(line));
    if (lexer.accept('repeat')) return this.scoped(() => this.repeatLoop(line));
    if (lexer.accept('for')) return this.scoped(() => this.forLoop(line));
    if (lexer.accept('function')) return this.namedFunction(line);
    if (lexer.accept('return')) {
      return { kind: 'return', values: this.isAtBlockEnd() || lexer.at(';') ? [] : this.expressions() };
    }
    if (lexer.accept('break')) {
      if (this.scope.loopDepth === 0) throw lexer.error('no loop to break');
      return { kind: 'break' };
    }
    if (lexer.accept('do')) {
      const body = this.block();
      lexer.expectClosing('end', 'do', line);
      return { kind: 'do', body };
    }
    return this.callOrAssignment();
  }

  private callOrAssignment(): Statement {
    const first = this.suffixed();
    return first.kind === 'call' ? first : this.assignment(first);
  }

  private local(): Statement {
    const variables: Variable[] = [];
    do variables.push(this.scope.declare(this.lexer.name(), variables.length));
    while (this.lexer.accept(','));
    const values = this.lexer.accept('=') ? this.expressions() : [];
    this.scope.reveal(variables);
    for (let i = 0; i < variables.length && i < values.length; i++) this.initializers.set(variables[i], values[i]);
    return { kind: 'local', variables, values };
  }

  private localFunction(): Statement {
    const variable = this.scope.add(this.lexer.name());
    const definition = this.functionBody(this.lexer.line, false);
    // A function that calls itself captures its variable before the variable has its value.
    if (variable.isCaptured) variable.isReassigned = true;
    this.initializers.set(variable, { kind: 'function', definition });
    return { kind: 'local-function', variable, definition };
  }

  private namedFunction(line: number): Statement {
    const { lexer } = this;
    let name = this.named();
    while (lexer.accept('.')) name = this.field(name);
    const isMethod = lexer.accept(':');
    const target = this.target(isMethod ? this.field(name) : name);
    const definition = this.functionBody(line, isMethod);
    return { kind: 'assignment', targets: [target], values: [{ kind: 'function', definition }], line };
  }

  private assignment(first: Expression): Statement {
    const { lexer } = this;
    const targets = [this.target(first)];
    while (lexer.accept(',')) {
      const next = this.suffixed();
      this.scope.checkLimit(targets.length, MAX_NESTING - this.nesting, 'variables in assignment');
      targets.push(this.target(next));
    }
    lexer.expect('=');
    return { kind: 'assignment', targets, values: this.expressions(), line: lexer.previousLine };
  }

  private target(expression: Expression): Target {
    if (expression.kind === 'variable') expression.variable.isReassigned = true;
    else if (expression.kind !== 'global' && expression.kind !== 'index') throw this.lexer.error('syntax error');
    return expression;
  }

  private conditional(line: number): Statement {
    const { lexer } = this;
    const branches: Branch[] = [];
    do {
      const condition = this.expression();
      lexer.expect('then');
      branches.push({ condition, body: this.block() });
    } while (lexer.accept('elseif'));
    const otherwise = lexer.accept('else') ? this.block() : [];
    lexer.expectClosing('end', 'if', line);
    return { kind: 'if', branches, otherwise };
  }

  private whileLoop(line: number): Statement {
    const condition = this.expression();
    this.lexer.expect('do');
    const body = this.loopBody();
    this.lexer.expectClosing('end', 'while', line);
    return { kind: 'while', condition, body, line };
  }

  private repeatLoop(line: number): Statement {
    const body = this.loopBody();
    this.lexer.expectClosing('until', 'repeat', line);
    return { kind: 'repeat', body, condition: this.expression(), line };
  }

  private forLoop(openedAt: number): Statement {
    const { lexer, scope } = this;
    const firstName = lexer.name();
    const isNumeric = lexer.at('=');
    if (!isNumeric && !lexer.at(',') && !lexer.at('in')) throw lexer.error("'=' or 'in' expected");
    const variables = [scope.declare(firstName, LOOP_STATE)];
    while (lexer.accept(',')) variables.push(scope.declare(lexer.name(), LOOP_STATE + variables.length));
    lexer.expect(isNumeric ? '=' : 'in');
    const valuesLine = lexer.line;
    const values = isNumeric ? this.range() : this.expressions();
    lexer.expect('do');
    const line = isNumeric ? lexer.previousLine : valuesLine;
    for (let i = 0; i < LOOP_STATE; i++) scope.add('');
    scope.reveal(variables);
    const body = this.loopBody();
    lexer.expectClosing('end', 'for', openedAt);
    return { kind: isNumeric ? 'numeric-for' : 'generic-for', variables, values, body, line };
  }

  private range(): Expression[] {
    const start = this.expression();
    this.lexer.expect(',');
    return [start, this.expression(), this.lexer.accept(',') ? this.expression() : { kind: 'constant', value: 1 }];
  }
}
