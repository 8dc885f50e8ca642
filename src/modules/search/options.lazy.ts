import { INT32_MAX, integer, oneOf } from '../../config/kinds.ts';
import { inert, option, settingOf } from '../../config/option.ts';
import type { Engine } from '../../engine/engine.ts';

export const MAX_DIALECT = 4;
export const MAX_TANH_FACTOR = 10_000;
const MOST_RESULTS = INT32_MAX + 1;

export const OPTIONS = {
  'search-default-dialect': option(integer(1, 1, MAX_DIALECT), 'The dialect of a query that names none.'),
  'search-timeout': option(integer(500), 'The milliseconds that a query may take. With 0 there is no limit.'),
  'search-on-timeout': option(
    oneOf('return', ['return', 'fail']),
    'Whether a query that is out of time returns what it has found, or an error.',
  ),
  'search-max-search-results': option(integer(1_000_000, 0, MOST_RESULTS), 'How far FT.SEARCH may page.'),
  'search-max-aggregate-results': option(integer(MOST_RESULTS, 0, MOST_RESULTS), 'The most rows of FT.AGGREGATE.'),
  'search-min-prefix': option(integer(2, 1), 'The fewest bytes of a prefix, a suffix or an infix in a query.'),
  'search-max-prefix-expansions': option(integer(200, 1), 'The most terms that one pattern in a query stands for.'),
  'search-min-stem-len': option(integer(4, 2), 'The shortest word that is indexed by its stem too.'),
  'search-min-phonetic-term-len': option(integer(3, 1), 'The shortest word that is indexed by its sound too.'),
  'search-multi-text-slop': option(integer(100, 0, INT32_MAX), 'The distance between the strings of a JSON array.'),
  'search-bm25std-tanh-factor': option(integer(4, 1, MAX_TANH_FACTOR), 'What BM25STD.TANH divides a score by.'),
  'search-cursor-max-idle': option(integer(300_000, 1), 'The milliseconds that an unread cursor lasts.'),
  'search-index-cursor-limit': option(integer(128), 'The most cursors of one index.'),
  'search-workers': inert(integer(0, 0, 8192)),
  'search-max-doctablesize': inert(integer(1_000_000, 1, 100_000_000), 'immutable'),
};

export type OptionName = keyof typeof OPTIONS;

export function setting<Name extends OptionName>(
  { settings }: Engine,
  name: Name,
): (typeof OPTIONS)[Name]['kind']['initial'] {
  return settingOf(settings, OPTIONS, name);
}
