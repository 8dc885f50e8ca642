/**
 * POSIX extended regular expressions over bytes, with the additions and the error messages of TRE, the library behind
 * ARGREP: `\d`, `\w`, `\s`, `\b`, `\<`, `\xNN`, `\Q...\E` and `(?i)`. TRE's approximate matching is refused.
 */
import {
  asciiClass,
  assertion,
  type CharSet,
  char,
  complement,
  ignoringAsciiCase,
  NOTHING,
  type Node,
  Parser,
  RegexSyntaxError,
  range,
  Side,
  TEXT_END,
  TEXT_START,
  union,
} from './syntax.ts';

/** No finite automaton can match a backreference. */
export const BACKREFERENCE = new RegexSyntaxError('Backreferences are not supported');

/** POSIX's `RE_DUP_MAX`. */
const MAX_REPEAT = 255;
const CONTROLS: Readonly<Record<string, number>> = { a: 7, t: 9, n: 10, f: 12, r: 13, e: 27 };
const CLASSES: Readonly<Record<string, string>> = { d: 'digit', s: 'space', w: 'word' };

const isWord = (side: number): boolean => side === Side.asciiWord;
/** To TRE, both ends of the text are word boundaries, whatever is next to them, and so is a zero byte's start. */
const isBoundary = (before: number, after: number): boolean =>
  before === Side.edge || after === Side.edge || after === Side.zero || isWord(before) !== isWord(after);

const ASSERTIONS: Readonly<Record<string, Node>> = {
  b: assertion(isBoundary),
  B: assertion((before, after) => !isBoundary(before, after)),
  '<': assertion((before, after) => !isWord(before) && isWord(after)),
  '>': assertion((before, after) => isWord(before) && !isWord(after)),
};

/** `pattern` is a byte string. */
export function parsePosix(pattern: string, ignoreCase: boolean): Node {
  return new PosixParser(pattern, ignoreCase).parse();
}

class PosixParser extends Parser {
  private depth = 0;
  private dotTakesNewline = true;
  private groupCount = 0;
  private highestBackreference = -1;

  constructor(
    pattern: string,
    private ignoreCase: boolean,
  ) {
    super(pattern);
  }

  parse(): Node {
    const tree = this.alternation();
    if (this.highestBackreference > this.groupCount) this.fail('Invalid back reference');
    if (this.highestBackreference >= 0) throw BACKREFERENCE;
    return tree;
  }

  protected piece(): Node | undefined {
    if (this.isDone || this.sees('|') || (this.depth > 0 && this.sees(')'))) return undefined;
    let piece = this.atom();
    for (;;) {
      const repeated = this.accept('{') ? this.bounded(piece) : this.quantified(piece);
      if (repeated === undefined) return piece;
      if (!this.accept('?') && this.token(/[*+]/y)) this.fail('Invalid use of repetition operators');
      piece = repeated;
    }
  }

  private bounded(body: Node): Node {
    const [bounds, low, comma, high] = this.token(/(\d*)(,?)(\d*)/y) as RegExpExecArray;
    const min = Number(low);
    const max = comma === '' ? min : high === '' ? Infinity : Number(high);
    if (min > max) this.fail('Invalid contents of {}');
    if (Math.max(min, Number(high)) > MAX_REPEAT) this.fail(`Maximum repetition in {} larger than ${MAX_REPEAT}`);
    if (this.isDone) this.fail("Missing '}'");
    if (bounds === '' || !this.accept('}')) this.fail('Invalid contents of {}');
    return { kind: 'repeat', body, min, max };
  }

  private atom(): Node {
    // A quantifier with nothing before it repeats the empty string.
    if (this.token(/(?=[*+?{])/y)) return NOTHING;
    if (this.accept('(?')) return this.flagged();
    if (this.accept('(')) {
      this.groupCount++;
      return this.group();
    }
    if (this.accept('[')) return this.bracket();
    if (this.accept('\\')) return this.escape();
    if (this.accept('^')) return TEXT_START;
    if (this.accept('$')) return TEXT_END;
    if (this.accept('.')) return char(this.dotTakesNewline ? () => true : complement(range(CONTROLS.n)));
    return this.literal(this.nextCode());
  }

  private group(): Node {
    this.depth++;
    const body = this.alternation();
    if (!this.accept(')')) this.fail("Missing ')'");
    this.depth--;
    return body;
  }

  /** `(?flags:...)` is a group. After `(?flags)` or `(?#comment)`, all that follows is one. */
  private flagged(): Node {
    const [, flags, end] = this.token(/([inrU-]*)(:|\)|#[^)]*\))/y) ?? this.fail('Invalid regexp');
    const { ignoreCase, dotTakesNewline } = this;
    let isOn = true;
    for (const flag of flags) {
      if (flag === '-') isOn = false;
      else if (flag === 'i') this.ignoreCase = isOn;
      else if (flag === 'n') this.dotTakesNewline = !isOn;
    }
    const body = end === ':' ? this.group() : this.alternation();
    this.ignoreCase = ignoreCase;
    this.dotTakesNewline = dotTakesNewline;
    return body;
  }

  private escape(): Node {
    if (this.isDone) this.fail('Trailing backslash');
    const letter = this.pattern[this.at++];
    const name = CLASSES[letter.toLowerCase()];
    if (name !== undefined) {
      const has = asciiClass(name) as CharSet;
      return char(letter in CLASSES ? has : complement(has));
    }
    if (letter === 'x') return this.literal(this.hexadecimal());
    if (letter === 'Q') {
      const [, quoted] = this.token(/(.*?)(?:\\E|$)/sy) as RegExpExecArray;
      return { kind: 'concat', parts: [...quoted].map((each) => this.literal(each.charCodeAt(0))) };
    }
    if (letter >= '0' && letter <= '9') this.highestBackreference = Math.max(this.highestBackreference, Number(letter));
    return ASSERTIONS[letter] ?? char(range(CONTROLS[letter] ?? letter.charCodeAt(0)));
  }

  private hexadecimal(): number {
    const match = this.token(this.sees('{') ? /\{([\da-f]{0,8})\}/iy : /([\da-f]{0,2})/iy) ?? this.fail("Missing '}'");
    return Number.parseInt(`0${match[1]}`, 16);
  }

  /** A backslash is an ordinary character here, and so is `]` if it comes first. */
  private bracket(): Node {
    const isNegated = this.accept('^');
    const members: CharSet[] = [];
    do {
      if (this.isDone) this.fail("Missing ']'");
      members.push(this.bracketMember(members.length === 0));
    } while (!this.accept(']'));
    const has = this.cased(union(members));
    return char(isNegated ? complement(has) : has);
  }

  private bracketMember(isFirst: boolean): CharSet {
    const span = this.token(/.-[^\]]/sy)?.[0];
    if (span !== undefined) {
      if (span[0] > span[2]) this.fail('Invalid character range');
      return range(span.charCodeAt(0), span.charCodeAt(2));
    }
    if (this.token(/\[[.=]/y)) this.fail('Unknown collating element');
    if (this.accept('[:')) {
      const name = this.token(/([^:]*):.?/sy)?.[1] ?? '';
      return (name !== 'word' && asciiClass(name)) || this.fail('Unknown character class name');
    }
    if (!isFirst && this.token(/-[^\]]/y)) this.fail('Invalid character range');
    return range(this.nextCode());
  }

  private literal(code: number): Node {
    return char(this.cased(range(code)));
  }

  private cased(has: CharSet): CharSet {
    return this.ignoreCase ? ignoringAsciiCase(has) : has;
  }
}
