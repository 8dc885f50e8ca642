/**
 * The syntax of Rust's `regex` crate, which RedisJSON's `=~` takes. It works on code points, and its classes, word
 * boundaries and letter cases are Unicode's unless the flag `u` is turned off.
 */
import {
  asciiClass,
  assertion,
  type CharSet,
  char,
  complement,
  ignoringAsciiCase,
  isUnicodeWord,
  NOTHING,
  type Node,
  Parser,
  range,
  Side,
  setOf,
  TEXT_END,
  TEXT_START,
  union,
} from './syntax.ts';

/** The crate's own limit. */
const MAX_DEPTH = 250;
const CONTROLS: Readonly<Record<string, number>> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };
const ASCII_NAMES: Readonly<Record<string, string>> = { d: 'digit', s: 'space', w: 'word' };
const UNICODE_CLASSES: Readonly<Record<string, CharSet>> = {
  d: setOf(/\p{Nd}/u),
  s: setOf(/\p{White_Space}/u),
  w: isUnicodeWord,
};
const HEXADECIMAL = /\\(?:[xuU]\{([\da-fA-F]+)\}|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/y;

/** Each takes whether there is a word character before the position, and after it. */
const WORD_ASSERTIONS: Readonly<Record<string, (before: boolean, after: boolean) => boolean>> = {
  b: (before, after) => before !== after,
  B: (before, after) => before === after,
  '<': (before, after) => !before && after,
  '>': (before, after) => before && !after,
  start: (before, after) => !before && after,
  end: (before, after) => before && !after,
  'start-half': (before) => !before,
  'end-half': (_, after) => !after,
};

export function parseRust(pattern: string): Node {
  return new RustParser(pattern).parse();
}

class RustParser extends Parser {
  private depth = 0;
  /** The letters of the flags that are on. */
  private flags = new Set('u');
  private readonly groupNames = new Set<string>();

  parse(): Node {
    const tree = this.alternation();
    if (!this.isDone) this.fail('unopened group');
    return tree;
  }

  protected piece(): Node | undefined {
    this.skipSpace();
    if (this.isDone || this.sees('|') || this.sees(')')) return undefined;
    const flags = this.token(/\(\?([a-zA-Z-]+)\)/y);
    if (flags) {
      this.setFlags(flags[1]);
      return NOTHING;
    }
    let piece = this.atom();
    for (;;) {
      this.skipSpace();
      const repeated = this.sees('{') ? this.bounded(piece) : this.quantified(piece);
      if (repeated === undefined) return piece;
      this.accept('?');
      piece = repeated;
    }
  }

  private bounded(body: Node): Node {
    const [, low, comma, high] = this.token(/\{\s*(\d+)\s*(?:(,)\s*(?:(\d+)\s*)?)?\}/y) ?? this.fail('bad repetition');
    const min = Number(low);
    const max = comma === undefined ? min : Number(high ?? Infinity);
    if (min > max) this.fail('bad repetition');
    return { kind: 'repeat', body, min, max };
  }

  private atom(): Node {
    if (this.token(/[*+?{]/y)) this.fail('nothing to repeat');
    if (this.accept('(')) return this.nested(() => this.group());
    if (this.accept('[')) return char(this.bracket());
    if (this.accept('.')) {
      const excluded = this.flags.has('s') ? [] : this.flags.has('R') ? [CONTROLS.n, CONTROLS.r] : [CONTROLS.n];
      return char((code) => !excluded.includes(code));
    }
    return this.anchor() ?? char(this.escapedClass() ?? this.cased(range(this.literal())));
  }

  private group(): Node {
    const outer = this.flags;
    const [, name, flags] = this.token(/\?(?:P?<([\p{L}_][\p{L}\p{N}_.[\]]*)>|([a-zA-Z-]*):)/uy) ?? [];
    if (name !== undefined && this.groupNames.has(name)) this.fail('duplicate group name');
    if (name !== undefined) this.groupNames.add(name);
    if (flags) this.setFlags(flags);
    const body = this.alternation();
    if (!this.accept(')')) this.fail('unclosed group');
    this.flags = outer;
    return body;
  }

  private setFlags(letters: string): void {
    const isValid = /^[imsxuUR]*(-[imsxuUR]+)?$/.test(letters) && new Set(letters).size === letters.length;
    if (!isValid) this.fail('bad flags');
    const [on, off = ''] = letters.split('-');
    this.flags = new Set([...this.flags, ...on].filter((flag) => !off.includes(flag)));
  }

  private anchor(): Node | undefined {
    const isMultiline = this.flags.has('m');
    const isCrLf = this.flags.has('R');
    const lineEdge = (side: number, before: number, after: number): boolean =>
      side === Side.edge ||
      (isCrLf
        ? side <= Side.carriageReturn && !(before === Side.carriageReturn && after === Side.lineFeed)
        : side === Side.lineFeed);
    if (this.accept('^'))
      return isMultiline ? assertion((before, after) => lineEdge(before, before, after)) : TEXT_START;
    if (this.accept('$')) return isMultiline ? assertion((before, after) => lineEdge(after, before, after)) : TEXT_END;
    if (this.accept('\\A')) return TEXT_START;
    if (this.accept('\\z')) return TEXT_END;
    const match = this.token(/\\(?:b\{((?:start|end)(?:-half)?)\}|([bB<>]))/y);
    if (match === undefined) return undefined;
    const holds = WORD_ASSERTIONS[match[1] ?? match[2]];
    const isUnicode = this.flags.has('u');
    const isWord = (side: number): boolean => side === Side.asciiWord || (isUnicode && side === Side.unicodeWord);
    return assertion((before, after) => holds(isWord(before), isWord(after)));
  }

  /** `\d`, `\s`, `\w`, `\p{...}` and their complements. */
  private escapedClass(): CharSet | undefined {
    const match = this.token(/\\(?:([dswDSW])|([pP])(?:\{([^}]*)\}|([A-Za-z])))/y);
    if (match === undefined) return undefined;
    const letter = match[1] ?? match[2];
    const lower = letter.toLowerCase();
    const property = match[3] ?? match[4] ?? '';
    const perl = this.flags.has('u') ? UNICODE_CLASSES[lower] : asciiClass(ASCII_NAMES[lower]);
    const has = perl ?? this.cased(unicodeProperty(property) ?? this.fail('unknown Unicode property'));
    return (letter !== lower) !== property.includes('!=') ? complement(has) : has;
  }

  private literal(): number {
    const hexadecimal = this.token(HEXADECIMAL);
    if (hexadecimal) {
      const code = Number.parseInt(hexadecimal.slice(1).join(''), 16);
      return code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? this.fail('not a code point') : code;
    }
    if (!this.accept('\\')) return this.nextCode();
    const [escaped] = this.token(/[atnvfr]|[^\dA-Za-z<>\x80-\uffff]/y) ?? this.fail('unknown escape');
    return CONTROLS[escaped] ?? escaped.charCodeAt(0);
  }

  /** Classes nest, and combine from left to right by `&&`, `--` and `~~`. */
  private bracket(): CharSet {
    return this.nested(() => {
      const isNegated = this.accept('^');
      const leading = [...(this.token(/-+|\]/y)?.[0] ?? '')].map((each) => range(each.charCodeAt(0)));
      const first = this.bracketUnion(leading);
      const rest: [string, CharSet][] = [];
      while (!this.accept(']')) rest.push([(this.token(/../y) as RegExpExecArray)[0], this.bracketUnion([])]);
      return (code) => rest.reduce((held, [op, has]) => combine(op, held, has(code)), first(code)) !== isNegated;
    });
  }

  private bracketUnion(members: CharSet[]): CharSet {
    for (this.skipSpace(); !this.token(/(?=\]|&&|--|~~)/y); this.skipSpace()) members.push(this.bracketMember());
    return union(members);
  }

  private bracketMember(): CharSet {
    const start = this.at;
    const [, negation, name = ''] = this.token(/\[:(\^?)([a-z]+):\]/y) ?? [];
    const named = asciiClass(name);
    if (named) return negation ? complement(this.cased(named)) : this.cased(named);
    this.at = start;
    if (this.accept('[')) return this.bracket();
    const escaped = this.escapedClass();
    const first = escaped ? 0 : this.literal();
    if (!this.token(/-(?![-\]])/y)) return escaped ?? this.cased(range(first));
    const last = this.literal();
    return escaped || first > last ? this.fail('bad range') : this.cased(range(first, last));
  }

  private cased(has: CharSet): CharSet {
    if (!this.flags.has('i')) return has;
    return this.flags.has('u') ? (code) => caseVariants(code).some(has) : ignoringAsciiCase(has);
  }

  private skipSpace(): void {
    if (this.flags.has('x')) while (this.token(/\s+|#.*/y));
  }

  private nested<T>(parse: () => T): T {
    if (++this.depth > MAX_DEPTH) this.fail('nested too deeply');
    const result = parse();
    this.depth--;
    return result;
  }
}

function combine(operator: string, left: boolean, right: boolean): boolean {
  return operator === '&&' ? left && right : operator === '--' ? left && !right : left !== right;
}

/** The character, and its upper and lower case where each is one character too. */
function caseVariants(code: number): number[] {
  const text = String.fromCodePoint(code);
  const forms = [text, text.toLowerCase(), text.toUpperCase(), text.toUpperCase().toLowerCase()];
  return forms.filter((form) => [...form].length === 1).map((form) => form.codePointAt(0) as number);
}

/** Rust takes a bare script name, and names in any letter case. JavaScript wants `Script=Greek`. */
function unicodeProperty(written: string): CharSet | undefined {
  const name = written.replace(/!=|:/, '=').replace(/[ -]/g, '_');
  const titled = name.toLowerCase().replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
  for (const candidate of [name, titled, `Script=${titled}`, titled.replace(/^.c=/, (key) => key.toLowerCase())]) {
    try {
      return setOf(new RegExp(`\\p{${candidate}}`, 'u'));
    } catch {
      // JavaScript does not know it by this spelling.
    }
  }
  return undefined;
}
