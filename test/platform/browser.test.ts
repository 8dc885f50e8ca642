import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Buffer as BrowserBuffer } from '../../src/platform/browser/buffer.ts';
import { isIP as browserIsIP } from '../../src/platform/browser/sockets.ts';
import { isIP } from '../../src/platform/sockets.ts';

const encodings = fc.constantFrom(undefined, 'utf8', 'latin1', 'hex');

test("a browser's Buffer decodes any bytes as Node's does", () => {
  const edge = fc.option(fc.integer({ min: -2, max: 14 }), { nil: undefined });
  const examples = [
    [new Uint8Array([0xef, 0xbb, 0xbf, 0xe2, 0x82]), 'utf8', undefined, undefined],
    [Uint8Array.from({ length: 20_000 }, (_, i) => i % 251), 'latin1', 1, undefined],
  ];
  const agree = fc.property(fc.uint8Array(), encodings, edge, edge, (bytes, ...how) => {
    expect(BrowserBuffer.from(bytes).toString(...how)).toBe(Buffer.from(bytes).toString(...how));
  });
  fc.assert(agree, { examples });
});

test("a browser's Buffer encodes any text as Node's does", () => {
  const agree = fc.property(fc.string({ unit: 'binary' }), fc.constantFrom(undefined, 'utf8', 'latin1'), (...how) => {
    expect([...BrowserBuffer.from(...how)]).toEqual([...Buffer.from(...how)]);
  });
  fc.assert(agree, { examples: [['a\ud800', 'utf8']] });
});

test('a browser tells IP addresses as Node does', () => {
  const texts = ['10.0.0.1', '10.1', '010.0.0.1', '1.2.3.256', '::1', '::ffff:1.2.3.4', '1::2::3', 'face', 'a.b', ''];
  expect(texts.map(browserIsIP)).toEqual(texts.map(isIP));
});
