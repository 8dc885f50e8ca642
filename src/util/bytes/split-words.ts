import { replaceEach } from './text.ts';

const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };
const SPACE = ' \t\r\n\v\f';
const ENDS_BARE_WORD = ' \t\r\n';

/**
 * Splits a byte string as Redis splits an inline command or a line of redis.conf. Double quotes take C-style
 * escapes, single quotes only `\'`. Undefined if a quote is left open, or is closed in the middle of a word.
 */
export function splitWords(line: string): string[] | undefined {
  const words: string[] = [];
  let at = 0;
  while (at < line.length) {
    if (SPACE.includes(line[at])) {
      at++;
      continue;
    }
    const start = at;
    while (at < line.length && !ENDS_BARE_WORD.includes(line[at]) && !isQuote(line[at])) at++;
    let word = line.slice(start, at);
    if (isQuote(line[at])) {
      const quoted = readQuoted(line, at);
      if (quoted === undefined) return undefined;
      word += quoted.text;
      at = quoted.end;
      if (at < line.length && !SPACE.includes(line[at])) return undefined;
    }
    words.push(word);
  }
  return words;
}

function isQuote(character: string | undefined): boolean {
  return character === '"' || character === "'";
}

function readQuoted(line: string, opening: number): { text: string; end: number } | undefined {
  const quote = line[opening];
  let text = '';
  for (let at = opening + 1; at < line.length; at++) {
    if (line[at] === quote) return { text, end: at + 1 };
    const escaped = line[at] === '\\' ? line[at + 1] : undefined;
    if (escaped === undefined || (quote === "'" && escaped !== "'")) {
      text += line[at];
    } else if (/^x[0-9a-fA-F]{2}$/.test(line.slice(at + 1, at + 4))) {
      text += String.fromCharCode(Number.parseInt(line.slice(at + 2, at + 4), 16));
      at += 3;
    } else {
      text += ESCAPES[escaped] ?? escaped;
      at++;
    }
  }
  return undefined;
}

/** The byte string in double quotes, on one line of printable ASCII, such that `splitWords` gives it back. */
export function quote(text: string): string {
  const escaped = replaceEach(text, /[^ -~]|["\\]/g, (character) => {
    if (character === '"' || character === '\\') return `\\${character}`;
    const letter = Object.keys(ESCAPES).find((key) => ESCAPES[key] === character);
    return `\\${letter ?? `x${character.charCodeAt(0).toString(16).padStart(2, '0')}`}`;
  });
  return `"${escaped}"`;
}
