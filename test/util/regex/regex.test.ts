import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { Regex, TOO_COMPLEX } from '../../../src/util/regex/regex.ts';
import { RegexSyntaxError } from '../../../src/util/regex/syntax.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';

const posix = (pattern, text, ignoreCase = false) => Regex.posix(pattern, ignoreCase).testBytes(Slice.from(text));

function thrownBy(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
}

const { pattern } = fc.letrec((tie) => ({
  pattern: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('a', 'b', '.', '[ab]', '[^a]', '\\d', '\\W', '^', '$', ''),
    fc.tuple(tie('pattern'), fc.constantFrom('', '|'), tie('pattern')).map((parts) => parts.join('')),
    fc
      .tuple(tie('pattern'), fc.constantFrom('*', '+', '?', '{2}', '{1,3}', '{2,}', '*?'))
      .map(([body, quantifier]) => `(${body})${quantifier}`),
  ),
}));

test(
  'both dialects agree with RegExp on the syntax that all three share',
  () => {
    const texts = fc.array(fc.string({ unit: fc.constantFrom(...'ab1 '), maxLength: 6 }), { minLength: 4 });
    fuzz(
      fc.property(pattern, texts, (source, samples) => {
        const [rust, bytes] = [Regex.rust(source), Regex.posix(source)];
        const expected = samples.map((text) => new RegExp(source).test(text));
        expect(samples.map((text) => rust.test(text))).toEqual(expected);
        expect(samples.map((text) => bytes.testBytes(Slice.from(text)))).toEqual(expected);
      }),
      300,
    );
  },
  FUZZ_TIMEOUT,
);

test.each([
  ['(?i)^éa$', 'ÉA', 'EA'],
  ['^\\w+$', 'żółw', 'a b'],
  ['(?-u:^\\w+$)', 'abc', 'żółw'],
  ['^.$', '😀', '\n'],
  ['(?s)^.$', '\n', ''],
  ['(?m)^b$', 'a\nb\nc', 'abc'],
  ['\\bé', 'a é', 'aé'],
  ['\\p{greek}\\PL', 'α1', 'αa'],
  ['^[a-z&&[^aeiou]]$', 'b', 'e'],
  ['[[:^alpha:]--\\d]', '-', 'a1'],
  ['(?x) a b # c', 'ab', 'a b'],
  ['(?P<n>a)(?<m>\\x{62})', 'ab', 'b'],
])("Rust's %s matches %j and not %j", (source, hit, miss) => {
  expect([hit, miss].map((text) => Regex.rust(source).test(text))).toEqual([true, false]);
});

test.each(['(', ')', '*a', 'a{', 'a{2,1}', '[a', '(?=a)', '(a)\\1', '\\q', '\\p{No such}', '(a{999}){999}'])(
  "Rust's dialect refuses %s",
  (source) => expect(Regex.rust(source)).toBeUndefined(),
);

test.each([
  ['[]\\]', '\\', 'a'],
  ['^[[:upper:]]\\xff$', 'A\xff', 'a\xff'],
  ['\\<a\\>', 'b a', 'ba'],
  ['\\Qa.\\E)', 'a.)', 'ab)'],
  ['a(?i:b)c', 'aBc', 'aBC'],
  ['.\\B', '--', '-\0'],
  ['(?i)\\x68', 'H', 'x'],
  ['^a{,2}$', 'aa', 'aaa'],
])("POSIX's %s matches %j and not %j", (source, hit, miss) => {
  expect([hit, miss].map((text) => posix(source, text))).toEqual([true, false]);
});

test('ignoring case folds a class before negating it', () => {
  expect([posix('[^a]', 'A', true), posix('[a-c]', 'B', true)]).toEqual([false, true]);
});

test('a pattern that makes backtracking exponential is answered', () => {
  expect(posix('^(a+)+b', 'a'.repeat(100_000))).toBe(false);
});

test('a pattern that defeats the cache is still answered rightly, until its budget is spent', () => {
  const noise = fc.sample(fc.constantFrom('a', 'b'), { seed: 1, numRuns: 5000 }).join('');
  const regex = Regex.rust('a.{20}$');
  expect(['a', 'b'].map((letter) => regex.test(noise + letter + 'b'.repeat(20)))).toEqual([true, false]);
  expect(thrownBy(() => Regex.rust('a((|){40}.){200}c').test(noise))).toBe(TOO_COMPLEX);
});

test(
  'any pattern compiles or is refused as malformed',
  () => {
    const source = fc.string({ unit: fc.constantFrom(...'ab()[]{}|*+?\\^$.-:,19ixpQE&~#<> é'), maxLength: 14 });
    fuzz(
      fc.property(source, (text) => {
        Regex.rust(text)?.test(text);
        expect(thrownBy(() => posix(text, text)) ?? new RegexSyntaxError('')).toBeInstanceOf(RegexSyntaxError);
      }),
      1000,
    );
    expect(thrownBy(() => posix('('.repeat(1024) + ')'.repeat(1024), ''))).toBeInstanceOf(RegexSyntaxError);
  },
  FUZZ_TIMEOUT,
);
