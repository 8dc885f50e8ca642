import fc from 'fast-check';
import { JsonParser } from '../../../src/modules/json/parser.ts';
import { JsonSerializer } from '../../../src/modules/json/serializer.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { testServer } from '../../support/server.ts';

export const parse = (text, precision?) => new JsonParser().parse(Slice.of(Buffer.from(text)), precision);
export const print = (json) => new JsonSerializer().serialize(json).view().toString();

/** A server whose key `k` holds the document, and a function that runs `JSON.<name> k ...`. */
export async function withDocument(text, options?) {
  const server = await testServer(options);
  await server.call('JSON.SET', 'k', '$', text);
  return { server, json: (name, ...args) => server.call(`JSON.${name}`, 'k', ...args) };
}

const SCALARS = ['null', 'true', '0', '-7', '300', '1.0', '0.5', '0.1', '1e30', '9007199254740993', '""', '"é\\n"'];

/** JSON texts with few distinct names, so that paths often match. */
export const texts = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...SCALARS), tie('array'), tie('floats'), tie('object')),
  array: fc.array(tie('value'), { maxLength: 4 }).map((items) => `[${items}]`),
  floats: fc.array(fc.constantFrom('0.5', '2.0', '65536.0', '0.1'), { maxLength: 4 }).map((items) => `[${items}]`),
  object: fc
    .array(fc.tuple(fc.constantFrom('a', 'b', '7'), tie('value')), { maxLength: 4 })
    .map((members) => `{${members.map(([name, value]) => `"${name}":${value}`)}}`),
})).value;

const STEPS = ['.a', '.b', '.7', '.*', '..*', '..a', '[0]', '[-1]', '[0,0]', '[1:]', '["b","a"]', '[?(@>0||@.a)]'];

export const paths = fc.array(fc.constantFrom(...STEPS), { maxLength: 3 }).map((steps) => `$${steps.join('')}`);

/** The text with a few characters replaced, inserted or removed. */
export const damaged = (source, characters) =>
  fc
    .tuple(source, fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...characters)), { maxLength: 3 }))
    .map(([text, edits]) => {
      const edited = [...text];
      for (const [at, cut, added] of edits) edited.splice(at % (edited.length + 1), cut, added);
      return edited.join('');
    });
