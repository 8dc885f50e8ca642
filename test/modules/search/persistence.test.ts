import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Catalog } from '../../../src/modules/search/indexes/catalog.ts';
import { Dictionaries } from '../../../src/modules/search/suggestions/dictionaries.ts';
import { Suggestions } from '../../../src/modules/search/suggestions/suggestions.ts';
import { decodeAuxRecord, encodeAuxRecord } from '../../../src/rdb/aux-record.ts';
import { isBadInput } from '../../../src/rdb/payload.ts';
import { Slice } from '../../../src/util/bytes/slice.ts';
import { startIn, testFolder } from '../../support/disk.ts';
import { FUZZ_TIMEOUT, fuzz } from '../../support/fuzz.ts';
import { withData } from './support.ts';

const COMMANDS = [
  'FT.CREATE shop PREFIX 2 p: q: FILTER @price>0 LANGUAGE french SCORE 0.5 SCORE_FIELD rank STOPWORDS 1 le NOFREQS SCHEMA name AS title TEXT WEIGHT 2 PHONETIC dm:fr SORTABLE tags TAG SEPARATOR ; CASESENSITIVE INDEXMISSING price NUMERIC SORTABLE at GEO NOINDEX v VECTOR HNSW 8 TYPE FLOAT16 DIM 2 DISTANCE_METRIC COSINE M 8 w VECTOR FLAT 6 TYPE INT8 DIM 3 DISTANCE_METRIC IP',
  'FT.SYNUPDATE shop seats sofa',
  'FT.ALIASADD store shop',
  'FT.DICTADD words lampe',
  'FT.SUGADD hints lampe 2 PAYLOAD x',
  'HSET p:1 name lampes price 3',
];
/** What Redis 8.8 with RediSearch 8.0 saved after those commands. */
const DUMP = Buffer.from(
  'UkVESVMwMDE0+glyZWRpcy12ZXIFOC44LjD6CnJlZGlzLWJpdHPAQPoFY3RpbWXCoN44a/oIdXNlZC1tZW3CII0cAPoIYW9mLWJhc2XAAPeBft/index0BgCAQIBBQVzaG9wAAKAAAjFSwIGBQZ0aXRsZQACAQUFbmFtZQACAQIJAgACAAQAAAAAAAAAQAUFdGFncwACAAIIAkIAAoH//////////wIHBQE7BQZwcmljZQACAAICAiECAQUDYXQAAgACBAIEAoH//////////wUCdgACAAIQAgACgf//////////AgQCAgIBAgACAwICAgICAAJEAAIIAkDIAgoFAncAAgACEAIAAoH//////////wIDAgACBAIDAgECAAJEAAJEAAUFSEFTSAACAgUDcDoABQNxOgACAQUJQHByaWNlPjAAAgACAQUFcmFuawACAAQAAAAAAADgPwIIAgACAQUCbGUCAQUFc29mYQACAQUGc2VhdHMAAoH////////8GAIBBQZzdG9yZQAA/gD7AgAHBWhpbnRzgba4nrcqXtABAgEFBmxhbXBlAAQAAAAAAAAAQAUCeAAAEANwOjEeHgAAAAQAhG5hbWUFhmxhbXBlcweFcHJpY2UGAwH/94Gxx23Kl7TQAQICAgEFBndvcmRzAAIBBQZsYW1wZQAEAAAAAAAA8D8A/z7cTrFdYsoa',
  'base64',
);

const DEBUGGABLE = { 'enable-debug-command': 'yes' };
const QUESTIONS = [
  'FT.SEARCH store lampe WITHSCORES',
  'FT.SYNDUMP shop',
  'FT.DICTDUMP words',
  'FT.SUGGET hints la WITHPAYLOADS',
];

async function stateOf({ run }) {
  const info = await run('FT.INFO shop');
  const definition = [...info.slice(0, info.indexOf('max_doc_id')), info[info.indexOf('stopwords_list') + 1]];
  return [definition, ...(await Promise.all(QUESTIONS.map((question) => run(question))))];
}

async function filled(dir, directives = {}) {
  const server = await startIn(dir, directives);
  for (const command of COMMANDS) await server.run(command);
  return server;
}

test("Redis's file opens as the commands that made it, and its definitions are written back byte for byte", async () => {
  const dir = testFolder();
  writeFileSync(join(dir, 'dump.rdb'), DUMP);
  const [loaded, made] = [await startIn(dir, { save: '3600 1' }), await filled(testFolder())];
  expect(await stateOf(loaded)).toEqual(await stateOf(made));
  const catalog = made.engine.service(Catalog);
  const { bytes } = encodeAuxRecord(catalog.header, (writer) => catalog.save(writer));
  expect(DUMP.includes(bytes.view())).toBe(true);
});

test.each([
  ['as it was written', true, false],
  ['rewritten with an RDB preamble', true, true],
  ['rewritten as commands', false, true],
])('definitions come back from an AOF %s', async (_, hasPreamble, isRewritten) => {
  const [dir, directives] = [testFolder(), { appendonly: true, 'aof-use-rdb-preamble': hasPreamble }];
  const server = await filled(dir, directives);
  const before = await stateOf(server);
  if (isRewritten) await server.run('BGREWRITEAOF');
  await server.idle();
  await server.stop();
  expect(await stateOf(await startIn(dir, directives))).toEqual(before);
});

test('suggestions go to plain data and back', async () => {
  const [first, second] = [
    await withData(COMMANDS, { config: DEBUGGABLE }),
    await withData([], { config: DEBUGGABLE }),
  ];
  second.server.setData(first.server.getData());
  expect(await second.run('FT.SUGGET hints lampe WITHPAYLOADS')).toEqual(['lampe', 'x']);
  expect(await second.run('DEBUG DIGEST')).toBe(await first.run('DEBUG DIGEST'));
});

test(
  'a damaged record is refused as bad input, or else can be saved again',
  async () => {
    const { engine, run } = await filled(testFolder(), DEBUGGABLE);
    const [catalog, dictionaries] = [engine.service(Catalog), engine.service(Dictionaries)];
    const hints = Suggestions.fromPlain(engine.store, [{ text: 'lampe', score: 2, payload: 'x' }]);
    const forms = [
      ...[catalog, dictionaries].map((data) => [
        data.header,
        (writer) => data.save(writer),
        (reader) => data.load(reader),
      ]),
      [
        { ...dictionaries.header, name: Suggestions.typeName },
        (writer) => Suggestions.rdb.save(writer, hints),
        (reader) => Suggestions.rdb.load(reader, engine.store).dispose(),
      ],
    ].map(([header, save, load]) => ({ record: encodeAuxRecord(header, save), load }));
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    await fuzz(
      fc.asyncProperty(fc.constantFrom(...forms), edits, async ({ record, load }, changes) => {
        const bytes = Buffer.from(record.bytes.view());
        for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
        let apply = () => undefined;
        try {
          apply = decodeAuxRecord({ ...record, bytes: Slice.of(bytes) }, load) ?? apply;
        } catch (error) {
          if (!isBadInput(error)) throw error;
        }
        for (const data of [catalog, dictionaries]) data.clear();
        apply();
        expect(await run('DEBUG RELOAD')).toBe('OK');
      }),
      150,
    );
  },
  FUZZ_TIMEOUT,
);
