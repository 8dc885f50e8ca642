/** FT.CONFIG, which knows the `search-` directives by their older names. */
import { type AnyOptionName, Refusal } from '../../../config/config.ts';
import type { Args } from '../../../engine/args.ts';
import type { Call } from '../../../engine/call.ts';
import { ReplyError } from '../../../util/reply-error.ts';
import { OPTIONS, type OptionName, setting } from '../options.lazy.ts';
import { ft, status } from './shared.ts';

const OLD_NAMES: Readonly<Record<string, OptionName>> = {
  MINPREFIX: 'search-min-prefix',
  MINSTEMLEN: 'search-min-stem-len',
  MAXDOCTABLESIZE: 'search-max-doctablesize',
  MAXSEARCHRESULTS: 'search-max-search-results',
  MAXAGGREGATERESULTS: 'search-max-aggregate-results',
  MAXEXPANSIONS: 'search-max-prefix-expansions',
  MAXPREFIXEXPANSIONS: 'search-max-prefix-expansions',
  TIMEOUT: 'search-timeout',
  WORKERS: 'search-workers',
  ON_TIMEOUT: 'search-on-timeout',
  MIN_PHONETIC_TERM_LEN: 'search-min-phonetic-term-len',
  CURSOR_MAX_IDLE: 'search-cursor-max-idle',
  INDEX_CURSOR_LIMIT: 'search-index-cursor-limit',
  DEFAULT_DIALECT: 'search-default-dialect',
  MULTI_TEXT_SLOP: 'search-multi-text-slop',
  BM25STD_TANH_FACTOR: 'search-bm25std-tanh-factor',
};
const NAMES = Object.keys(OLD_NAMES);
/** What a limit on results is when it is set to -1. */
const UNLIMITED = 2 ** 31;

export const config = ft({
  syntax: 'FT.CONFIG GET|SET|HELP option [value]',
  summary: 'Reads or changes a setting of the query engine.',
  since: '1.0.0',
  flags: ['readonly'],
  categories: ['admin'],
  words: [3, 4],
  run(call, args) {
    const action = args.keyword(['GET', 'SET', 'HELP'], new ReplyError('No such configuration action'));
    if (action === 'SET') set(call, args);
    else show(call, args.accept('*') ? NAMES : [args.oneOf(NAMES) ?? []].flat(), action === 'HELP');
  },
});

function set({ engine, reply }: Call, args: Args): void {
  const name = OLD_NAMES[args.keyword(NAMES, new ReplyError('Invalid option'))];
  const value = args.next().toString();
  if (OPTIONS[name].traits.includes('immutable')) throw new ReplyError('Not modifiable at runtime');
  try {
    engine.config.set([
      [name as AnyOptionName, name.endsWith('-results') && value === '-1' ? String(UNLIMITED) : value],
    ]);
  } catch (error) {
    throw error instanceof Refusal ? new ReplyError(`ERR Invalid value: ${error.reason}`) : error;
  }
  reply.ok();
}

function show({ engine, reply }: Call, names: readonly string[], withHelp: boolean): void {
  if (reply.protocol === 2) reply.array(names.length);
  else reply.map(names.length);
  for (const name of names) {
    const value = setting(engine, OLD_NAMES[name]);
    const shown = value === UNLIMITED ? 'unlimited' : String(value);
    const about = status(OPTIONS[OLD_NAMES[name]].about);
    const details = withHelp ? [status('Description'), about, status('Value'), shown] : [shown];
    if (reply.protocol === 2) reply.array(1 + details.length);
    reply.status(name);
    if (reply.protocol === 3 && withHelp) reply.map(details.length / 2);
    for (const detail of details) reply.tree(detail);
  }
}
