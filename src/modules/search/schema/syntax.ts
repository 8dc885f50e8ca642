/** FT.CREATE's words: reading a schema from them, and writing the commands that make it again. */
import type { Args } from '../../../engine/args.ts';
import type { Word } from '../../../util/bytes/slice.ts';
import { formatDouble } from '../../../util/numbers/double.ts';
import { numberIn, readInteger, readWord, readWords } from '../arguments.ts';
import { badArguments, searchError } from '../errors.ts';
import { findLanguage, requireSupported } from '../text/languages.ts';
import { foldCase } from '../text/tokenizer.ts';
import { readFields, wordsOfField } from './field-syntax.ts';
import { INDEX_FLAGS, Path, Schema } from './schema.ts';

const MAX_STOP_WORDS = 1024;
/** Ten thousand years. */
const MAX_IDLE_SECONDS = 315_360_000_000;

const invalid = (text: string): never => {
  throw searchError('ADD_ARGS', text);
};

const OPTIONS: Readonly<Record<string, (schema: Schema, args: Args, option: string) => void>> = {
  ON(schema, args, option) {
    schema.keyType = args.oneOf(['HASH', 'JSON']) ?? invalid(`Invalid rule type: ${readWord(args, option)}`);
  },
  PREFIX(schema, args, option) {
    const prefixes = readWords(args, option);
    if (prefixes.length > 0) schema.prefixes = prefixes;
  },
  FILTER(schema, args, option) {
    schema.filter = readWord(args, option);
  },
  LANGUAGE(schema, args, option) {
    schema.language = requireSupported(findLanguage(readWord(args, option)) ?? invalid('Invalid language'));
  },
  LANGUAGE_FIELD(schema, args, option) {
    schema.languageField = new Path(readWord(args, option));
  },
  SCORE(schema, args, option) {
    schema.score = numberIn(readWord(args, option)) ?? -1;
    if (schema.score < 0 || schema.score > 1) invalid('Invalid score');
  },
  SCORE_FIELD(schema, args, option) {
    schema.scoreField = new Path(readWord(args, option));
  },
  PAYLOAD_FIELD(schema, args, option) {
    schema.payloadField = new Path(readWord(args, option));
  },
  TEMPORARY(schema, args, option) {
    schema.idleLimitMs = readInteger(args, option, 0, MAX_IDLE_SECONDS) * 1000;
  },
  STOPWORDS(schema, args, option) {
    const words = readWords(args, option);
    if (words.length > MAX_STOP_WORDS)
      throw searchError('LIMIT_OVER', `An index has at most ${MAX_STOP_WORDS} stop words`);
    schema.stopWords = new Set(words.map(foldCase).sort());
  },
  INDEXALL(schema, args) {
    const choice = args.oneOf(['ENABLE', 'DISABLE']) ?? invalid('Invalid argument for `INDEXALL`, use ENABLE/DISABLE');
    schema.indexesAll = choice === 'ENABLE';
  },
};
const OPTION_NAMES = Object.keys(OPTIONS);

export function readSchema(name: string, args: Args): Schema {
  const schema = new Schema(name);
  while (!args.accept('SCHEMA')) {
    if (args.isDone) throw badArguments('No schema found');
    const flag = args.oneOf(INDEX_FLAGS);
    if (flag !== undefined) {
      schema.is[flag] = true;
      continue;
    }
    const option = args.oneOf(OPTION_NAMES);
    if (option === undefined) throw searchError('ARG_UNRECOGNIZED', `Unknown argument \`${args.next()}\``);
    OPTIONS[option](schema, args, option);
  }
  schema.is.NOHL ||= schema.is.NOOFFSETS;
  for (const field of readFields(args, schema)) schema.add(field);
  return schema;
}

/** The keys are indexed whether they come before these commands or after. */
export function commandsFor(schema: Schema): Word[][] {
  const { name, prefixes, stopWords, idleLimitMs } = schema;
  const given: Readonly<Record<string, Word | undefined>> = {
    ON: schema.keyType,
    FILTER: schema.filter,
    LANGUAGE: schema.language.name,
    LANGUAGE_FIELD: schema.languageField?.text,
    SCORE: formatDouble(schema.score),
    SCORE_FIELD: schema.scoreField?.text,
    PAYLOAD_FIELD: schema.payloadField?.text,
    TEMPORARY: idleLimitMs === undefined ? undefined : Math.ceil(idleLimitMs / 1000),
    INDEXALL: schema.indexesAll ? 'ENABLE' : undefined,
  };
  const create: Word[] = [
    ...['FT._CREATEIFNX', name, 'PREFIX', prefixes.length, ...prefixes],
    ...Object.entries(given).flatMap(([option, value]) => (value === undefined ? [] : [option, value])),
    ...INDEX_FLAGS.filter((flag) => schema.is[flag] && flag !== 'SKIPINITIALSCAN'),
    ...(stopWords === undefined ? [] : ['STOPWORDS', stopWords.size, ...stopWords]),
    ...['SCHEMA', ...schema.fields.flatMap(wordsOfField)],
  ];
  const synonyms = [...schema.synonyms].flatMap(([word, groups]) =>
    groups.map((group) => ['FT.SYNUPDATE', name, group, word]),
  );
  return [create, ...synonyms, ...[...schema.aliases].map((alias) => ['FT._ALIASADDIFNX', alias, name])];
}
