/** How RediSearch worded its errors before Redis 8.6. Libraries look for these very words. */
import { type Patches, rewording, together } from './patches.ts';
import type { Profile } from './profiles.ts';

const NO_INDEX = /^SEARCH_INDEX_NOT_FOUND Index not found: (.*)$/s;
const withoutCode = rewording(/^SEARCH_[A-Z_]+ /, '');

// In each of these, a command's first patch decides, since the text no longer matches afterwards.
const IN_REDIS_8: Patches = {
  'ft.search ft.aggregate': rewording(NO_INDEX, 'No such index $1'),
  'ft.*': together(rewording(NO_INDEX, '$1: no such index'), withoutCode),
};

const IN_REDIS_STACK: Patches = {
  'ft.search ft.aggregate ft.explain ft.explaincli ft.profile': rewording(NO_INDEX, '$1: no such index'),
  'ft.dropindex ft.drop ft.tagvals ft.get ft.mget ft.spellcheck': rewording(NO_INDEX, 'Unknown Index name'),
  'ft.aliasadd ft.aliasupdate': rewording(NO_INDEX, 'Unknown index name (or name is an alias itself)'),
  'ft.*': together(rewording(NO_INDEX, 'Unknown index name'), withoutCode),
};

export function olderSearchErrors({ version, modules }: Profile): Patches {
  if (modules !== 'all') return IN_REDIS_STACK;
  return Number.parseFloat(version) < 8.6 ? IN_REDIS_8 : {};
}
