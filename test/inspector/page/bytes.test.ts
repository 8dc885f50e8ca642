import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fromDraft, readable, toBytes, toDraft } from '../../../src/inspector/page/bytes.ts';
import { previewReply } from '../../../src/inspector/preview.ts';

it('shows UTF-8 as text, and invisible or broken characters as escapes', () => {
  expect(readable(`${toBytes('Zoë 日本\u202e\n')}\xff\x00`)).toBe('Zoë 日本\\xe2\\x80\\xae\\n\\xff\\x00');
});

it('gives back any bytes that are opened for editing and saved unchanged', () => {
  const piece = fc.oneof(fc.nat(255).map(String.fromCharCode), fc.constantFrom('\\', 'x41', 'n', toBytes('é\ufeff')));
  fc.assert(
    fc.property(fc.string({ unit: piece }), fc.boolean(), (bytes, keepsLines) => {
      const { text, hasEscapes } = toDraft(bytes, keepsLines);
      expect(fromDraft(text, hasEscapes)).toBe(bytes);
    }),
  );
});

it('previews a reply that is cut anywhere', () => {
  const resp = '*3\r\n$5\r\nhello\r\n*1\r\n:7\r\n$-1\r\n';
  expect(previewReply(resp)).toBe('["hello", [7], (nil)]');
  for (let length = 1; length < resp.length; length++) expect(previewReply(resp.slice(0, length))).toMatch(/\.\.\.$/);
});
