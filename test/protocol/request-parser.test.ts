import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RequestParser } from '../../src/protocol/request-parser.ts';
import { Slice } from '../../src/util/bytes/slice.ts';
import { quote } from '../../src/util/bytes/split-words.ts';
import { ReplyError } from '../../src/util/reply-error.ts';
import { FUZZ_TIMEOUT, fuzz } from '../support/fuzz.ts';
import { encodeRequest } from '../support/resp.ts';

const MAX_BULK = 512 * 1024 * 1024;

/** The requests in the input, and the error that ends them if any. The sizes of the chunks are used in turn. */
function parse(input, sizes = [input.length], authenticated = true) {
  const parser = new RequestParser();
  const results = [];
  try {
    for (let at = 0, turn = 0; at < input.length; at += sizes[turn++ % sizes.length]) {
      parser.feed(Slice.from(input.slice(at, at + sizes[turn % sizes.length])));
      for (let argv = parser.next(MAX_BULK, authenticated); argv; argv = parser.next(MAX_BULK, authenticated)) {
        results.push(argv);
      }
      if (parser.buffer.length > 3 * input.length) throw new Error('the buffer outgrew the input');
    }
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    results.push(error.text.replace('ERR Protocol error: ', ''));
  }
  // Read only now, to show that later input leaves earlier arguments alone.
  return results.map((result) => (Array.isArray(result) ? result.map(String) : result));
}

test('blank lines and empty arrays are skipped', () => {
  expect(parse('\r\n\n*0\r\n*-1\r\n  PING \n')).toEqual([['PING']]);
});

test('inline commands take quotes and escapes', () => {
  expect(parse(`SET "a\\x41\\n" 'b\\'c' ""\r\n`)).toEqual([['SET', 'aA\n', "b'c", '']]);
});

test.each([
  ['invalid multibulk length', '*x\r\n'],
  ['invalid multibulk length', '*2147483648\r\n'],
  ['invalid bulk length', '*1\r\n$-1\r\n'],
  ['invalid bulk length', `*1\r\n$${MAX_BULK + 1}\r\n`],
  ["expected '$', got ':'", '*1\r\n:1\r\n'],
  ['unbalanced quotes in request', 'GET "a"b\r\n'],
  ['too big inline request', 'a'.repeat(70_000)],
  ['too big mbulk count string', `*${'1'.repeat(70_000)}`],
  ['too big bulk count string', `*1\r\n$${'1'.repeat(70_000)}`],
])('a request is refused with: %s', (error, input) => {
  expect(parse(input)).toEqual([error]);
});

test('requests are smaller before AUTH', () => {
  expect(parse('*11\r\n', [9], false)).toEqual(['unauthenticated multibulk length']);
  expect(parse('*1\r\n$16385\r\n', [9], false)).toEqual(['unauthenticated bulk length']);
});

test('a declared length takes no memory', () => {
  expect(parse(`*2147483647\r\n$${MAX_BULK}\r\nabc`, [1])).toEqual([]);
});

test('a request that arrives whole is read as it is byte by byte, whatever its length lines hold', () => {
  const characters = ['', '0', '1', '9', '-', ':', '\r'];
  const pairs = characters.flatMap((first) => characters.map((second) => first + second));
  for (const line of new Set(pairs.flatMap((first) => pairs.map((second) => first + second)))) {
    const count = Math.min(Math.max(Number.parseInt(line, 10) || 0, 0), 1100);
    for (const input of [
      `*1\r\n$${line}\r\n${'x'.repeat(count)}\r\n`,
      `*${line}\r\n${'$0\r\n\r\n'.repeat(count % 100)}`,
    ]) {
      expect(parse(input)).toEqual(parse(input, [1]));
    }
  }
});

const word = fc.uint8Array({ maxLength: 40 }).map((bytes) => Buffer.from(bytes).toString('latin1'));
const chunkSizes = fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 1 });

test('requests come out as they went in, however they are cut', { timeout: FUZZ_TIMEOUT }, () => {
  const request = fc.tuple(fc.array(word, { minLength: 1 }), fc.boolean());
  const encode = ([words, isInline]) => (isInline ? `${words.map(quote).join(' ')}\r\n` : encodeRequest(words));
  fuzz(
    fc.property(fc.array(request), chunkSizes, (requests, sizes) => {
      expect(parse(requests.map(encode).join(''), sizes)).toEqual(requests.map(([words]) => words));
    }),
  );
});

test('any bytes give requests or a protocol error, the same however they are cut', { timeout: FUZZ_TIMEOUT }, () => {
  const tokens = [
    '*',
    '$',
    '\r\n',
    '\r',
    '\n',
    '*1\r\n',
    '*2\r\n',
    '$1\r\n',
    '$0\r\n',
    '-',
    '1',
    '99999999',
    '"',
    '\\',
  ];
  const input = fc.array(fc.oneof({ arbitrary: fc.constantFrom(...tokens), weight: 6 }, word), { size: 'medium' });
  fuzz(
    fc.property(input, chunkSizes, fc.boolean(), (parts, sizes, authenticated) => {
      expect(parse(parts.join(''), sizes, authenticated)).toEqual(parse(parts.join(''), undefined, authenticated));
    }),
    1000,
  );
});

test('rewinding between chunks keeps a half-read request, and the buffer stops growing', () => {
  const request = fc.array(fc.string({ maxLength: 20 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(
      fc.array(request, { maxLength: 60, size: 'max' }),
      fc.integer({ min: 1, max: 50 }),
      (requests, size) => {
        const input = requests.map(encodeRequest).join('');
        const parser = new RequestParser();
        const results = [];
        for (let at = 0; at < input.length; at += size) {
          parser.rewind();
          parser.feed(Slice.from(input.slice(at, at + size)));
          for (let argv = parser.next(MAX_BULK, true); argv; argv = parser.next(MAX_BULK, true))
            results.push(argv.map(String));
        }
        expect(results).toEqual(requests);
        expect(parser.bufferBytes).toBeLessThan(400);
      },
    ),
  );
});
