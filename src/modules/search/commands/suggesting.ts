import { keyAt } from '../../../engine/key-specs.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { readInteger, readWord } from '../arguments.ts';
import { badArguments } from '../errors.ts';
import { MAX_SUGGESTION_LETTERS, Suggestions } from '../suggestions/suggestions.ts';
import { letterCount } from '../text/patterns.ts';
import { ft } from './shared.ts';

const ON_A_KEY = { since: '1.0.0', keys: [keyAt(1, 'RW', 'access', 'update')] } as const;
const READS = { ...ON_A_KEY, keys: [keyAt(1, 'RO', 'access')], flags: ['readonly'], categories: ['read'] } as const;
const INVALID_SCORE = new ReplyError('ERR invalid score');
const MAX_PREFIX_BYTES = 199;
/** TRIM leaves out what scores less than the best by this factor. */
const TRIM_FACTOR = 10;

export const add = ft({
  ...ON_A_KEY,
  syntax: 'FT.SUGADD key string score [INCR] [PAYLOAD payload]',
  summary: 'Adds a string to the suggestions at a key.',
  flags: ['write', 'denyoom'],
  categories: ['write'],
  words: [4, 7],
  run({ db, reply }, args) {
    const [key, text, score] = [args.next(), args.next().toString(), args.double(INVALID_SCORE)];
    let isIncrement = false;
    let payload = '';
    while (!args.isDone) {
      if (args.accept('INCR')) isIncrement = true;
      else if (args.accept('PAYLOAD')) payload = readWord(args, 'PAYLOAD');
      else throw new ReplyError(`Unknown argument \`${args.next()}\``);
    }
    if (letterCount(text) > MAX_SUGGESTION_LETTERS) {
      throw new ReplyError(`ERR a suggestion has at most ${MAX_SUGGESTION_LETTERS} characters`);
    }
    const size = db.upsert(key, Suggestions, [], (suggestions) => {
      const old = suggestions.get(text);
      const total = isIncrement ? score + (old?.score ?? 0) : score;
      if (Number.isNaN(total)) throw INVALID_SCORE;
      if (text !== '') suggestions.put({ text, score: total, payload: payload || (old?.payload ?? '') });
      return suggestions.size;
    });
    reply.integer(size);
  },
});

export const complete = ft({
  ...READS,
  syntax: 'FT.SUGGET key prefix [FUZZY] [WITHSCORES] [WITHPAYLOADS] [MAX count]',
  summary: 'Gets the best completions of a prefix.',
  words: [3, 10],
  run({ db, reply }, args) {
    const [key, prefix] = [args.next(), args.next().toString()];
    if (prefix.length > MAX_PREFIX_BYTES) throw new ReplyError('Invalid query length');
    const flags = new Set<string>();
    let count = 5;
    while (!args.isDone) {
      const flag = args.oneOf(['FUZZY', 'WITHSCORES', 'WITHPAYLOADS', 'TRIM']);
      if (flag !== undefined) flags.add(flag);
      else if (args.accept('MAX')) count = readInteger(args, 'MAX', 1);
      else throw badArguments(`Unrecognized argument: ${args.next()}`);
    }
    const best = db.read(key, Suggestions)?.complete(prefix, count, flags.has('FUZZY')) ?? [];
    const shown = best.filter(({ score }, i) => i === 0 || !flags.has('TRIM') || score >= best[0].score / TRIM_FACTOR);
    reply.array(shown.length * (1 + Number(flags.has('WITHSCORES')) + Number(flags.has('WITHPAYLOADS'))));
    for (const { text, score, payload } of shown) {
      reply.bulk(text);
      if (flags.has('WITHSCORES')) reply.double(score);
      if (flags.has('WITHPAYLOADS')) reply.bulk(payload || undefined);
    }
  },
});

export const remove = ft({
  ...ON_A_KEY,
  syntax: 'FT.SUGDEL key string',
  summary: 'Removes a string from the suggestions at a key.',
  flags: ['write'],
  categories: ['write'],
  words: [3, 3],
  run({ db, reply }, args) {
    reply.integer(
      db.update(args.next(), Suggestions, [], (suggestions) => suggestions.delete(args.next().toString())) ?? 0,
    );
  },
});

export const count = ft({
  ...READS,
  syntax: 'FT.SUGLEN key',
  summary: 'Counts the suggestions at a key.',
  words: [2, 2],
  run: ({ db, reply }, args) => reply.integer(db.read(args.next(), Suggestions)?.size ?? 0),
});
