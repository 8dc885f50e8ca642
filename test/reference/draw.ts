import { Random } from '../../src/util/random.ts';

const INT64_EDGES = ['9223372036854775807', '-9223372036854775808', '9223372036854775806', '9007199254740993'];
const NOT_INTEGERS = ['9223372036854775808', '+1', '01', '-0', '1.5', '', ' 1', 'x'];
const SMALL = ['0', '1', '2', '3', '5', '10', '-1', '-2', '-5'];

const COMMON_POOLS = {
  key: ['a', 'a', 'a', 'a', 'b', 'b', 'b', 'c', 'c', '', '\xff\x00k'],
  member: ['m', 'n', 'o', 'p', 'mm', '1', '2', '3', '-7', '70000', '', '\x00\xfe', '__proto__', '01', 'x'.repeat(65)],
  value: (draw) =>
    draw.pick(
      draw.pick([
        SMALL,
        ['v', 'hello', 'a\r\nb', '\xff\x00', 'y'.repeat(45), 'z'.repeat(70)],
        INT64_EDGES,
        NOT_INTEGERS,
      ]),
    ),
  small: SMALL,
  int: (draw) => draw.pick(draw.chance(0.8) ? SMALL : draw.pick([INT64_EDGES, NOT_INTEGERS])),
  float: (draw) =>
    draw.pick(
      draw.chance(0.7)
        ? [...SMALL, '0.1', '0.2', '1.5', '-2.25']
        : [
            '-0',
            'inf',
            '-inf',
            '+inf',
            'nan',
            '1e17',
            '1e20',
            '1e308',
            '1e400',
            '1e-7',
            '.5',
            '5.',
            '',
            'x',
            ' 1',
            '0x10',
          ],
    ),
  // Long enough not to run out during a sequence, or else over at once.
  ttl: ['100000', '200000', '5000000', '100000', '0', '-1', '9223372036854775807', 'x'],
  pattern: ['*', '*', 'a*', '?', '[ab]', '[^a]*', '*m', '\\a', '[', ''],
};

const JUNK = ['', '0', '-1', 'x', 'nx', '1.5', 'inf', 'nan', '-0', ...INT64_EDGES.slice(0, 2), '9223372036854775808'];
const DAMAGE_RATE = 0.1;

/** The random choices behind one command. */
export class Draw {
  constructor(seed, pools = {}) {
    this.random = new Random(seed);
    this.pools = { ...COMMON_POOLS, ...pools };
  }

  chance(probability) {
    return this.random.fraction() < probability;
  }

  between(min, max) {
    return min + this.random.below(max - min + 1);
  }

  pick(choices) {
    return choices[this.random.below(choices.length)];
  }

  from(poolName) {
    const pool = this.pools[poolName];
    if (pool === undefined) throw new Error(`no pool is named ${poolName}`);
    return String(typeof pool === 'function' ? pool(this) : this.pick(pool));
  }

  /** The words that a template gives. */
  words(template) {
    return this.#expand(parseChoices(template.match(/\.\.\.|[[\]()|]|(?:(?!\.\.\.)[^\s[\]()|])+/g)));
  }

  /** Usually the same words; sometimes with one dropped, repeated, added or replaced. */
  damage(words) {
    if (!this.chance(DAMAGE_RATE)) return words;
    const at = this.between(1, Math.max(1, words.length - 1));
    return this.pick([
      () => words.toSpliced(at, 1),
      () => words.slice(0, at),
      () => words.toSpliced(at, 1, this.pick(JUNK)),
      () => [...words, this.pick(JUNK)],
      () => [...words, ...words.slice(at, at + 2)],
      () => words.map((word) => (/^[A-Z_]+$/.test(word) ? word.toLowerCase() : word)),
    ])();
  }

  #expand(choices) {
    return this.pick(choices).flatMap(({ word, group, isOptional, repeats }) => {
      const count = isOptional && this.chance(0.6) ? 0 : repeats ? this.between(1, 4) : 1;
      return Array.from({ length: count }, () =>
        group ? this.#expand(group) : word.replace(/\{(\w+)\}/g, (_, name) => this.from(name)),
      ).flat();
    });
  }
}

/** Consumes tokens up to the closing bracket, and gives the alternatives, each a list of parts. */
function parseChoices(tokens) {
  const choices = [[]];
  for (let token = tokens.shift(); token !== undefined && token !== ']' && token !== ')'; token = tokens.shift()) {
    const parts = choices.at(-1);
    if (token === '|') choices.push([]);
    else if (token === '...') parts.at(-1).repeats = true;
    else if (token === '[' || token === '(') parts.push({ group: parseChoices(tokens), isOptional: token === '[' });
    else parts.push({ word: token });
  }
  return choices;
}
