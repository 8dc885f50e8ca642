import { expect, test } from 'vitest';
import { AnswerReader } from '../../src/protocol/answers.ts';

function read(text, chunkBytes = text.length) {
  const answers = [];
  const reader = new AnswerReader((answer) => answers.push(answer));
  for (let at = 0; at < text.length; at += chunkBytes) reader.feed(Buffer.from(text.slice(at, at + chunkBytes)));
  return answers;
}

test.each([1, 2, 7, 1000])('reads every type from chunks of %i bytes, and drops attributes', (chunkBytes) => {
  const text =
    '|1\r\n+a\r\n:1\r\n%1\r\n$4\r\na\r\nb\r\n~2\r\n#t\r\n*0\r\n$-1\r\n*-1\r\n_\r\n=6\r\ntxt:hi\r\n(12\r\n!1\r\nE\r\n';
  const members = [
    { type: 'boolean', text: 't' },
    { type: 'array', items: [] },
  ];
  expect(read(text, chunkBytes)).toEqual([
    {
      type: 'map',
      items: [
        { type: 'bulk', text: 'a\r\nb' },
        { type: 'set', items: members },
      ],
    },
    ...[null, null, null],
    { type: 'verbatim', text: 'hi' },
    { type: 'big number', text: '12' },
    { type: 'error', text: 'E' },
  ]);
});

test.each([
  ['HTTP/1.1 400 Bad Request\r\n', 'got "H" as reply type byte'],
  ['$-5\r\n', 'bad length'],
  ['*1\r\n'.repeat(2000), 'nested too deeply'],
])('refuses what is not RESP (%#)', (text, cause) => {
  expect(() => read(text)).toThrow(cause);
});
