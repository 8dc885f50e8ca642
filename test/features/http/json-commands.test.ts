import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonCommands } from '../../../src/features/http/json-commands.ts';
import { ReplyError } from '../../../src/util/reply-error.ts';

const RUNS = { seed: 1, numRuns: 500 };
const word = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string(),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.boolean(),
);
const pipelines = fc.array(fc.array(word, { minLength: 1 }), { minLength: 1 });
const read = (text) =>
  new JsonCommands(Buffer.from(text)).many().map((argv) => argv.map((word) => String(word.view())));

test('reads what JSON.stringify writes, however it is spaced', () => {
  const property = fc.property(pipelines, fc.constantFrom('', ' ', '\t', '\r\n'), (commands, indent) => {
    expect(read(JSON.stringify(commands, null, indent))).toEqual(commands.map((words) => words.map(String)));
  });
  fc.assert(property, RUNS);
});

test('reads text with Unicode escapes, as Python writes it', () => {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const property = fc.property(fc.string({ unit: 'binary' }), (text) => {
    expect(read(`[["${text.replace(/[^a-m]/g, escaped)}\\/", 1]]`)).toEqual([[`${text}/`, '1']]);
  });
  fc.assert(property, RUNS);
  for (const bad of ['\\u12', '\\u12g4', '\\u0041\\u']) expect(() => read(`[["${bad}"]]`)).toThrow(ReplyError);
});

test('refuses a body that is cut short anywhere', () => {
  const property = fc.property(pipelines, fc.nat(), (commands, at) => {
    const text = JSON.stringify(commands);
    expect(() => read(text.slice(0, at % text.length))).toThrow(ReplyError);
  });
  fc.assert(property, RUNS);
});
