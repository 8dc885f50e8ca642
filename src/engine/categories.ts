import { type Command, Flag } from './command.ts';

/** The ACL categories, in Redis's order. The last is RedisBloom's. */
export const CATEGORIES: readonly string[] = [
  ...['keyspace', 'read', 'write', 'set', 'sortedset', 'list', 'hash', 'string', 'array', 'bitmap', 'hyperloglog'],
  ...['geo', 'stream', 'pubsub', 'admin', 'fast', 'slow', 'blocking', 'dangerous', 'connection', 'transaction'],
  ...['scripting', 'bloom'],
];

/** The groups whose category goes by another name. */
const CATEGORY_OF_GROUP: Readonly<Record<string, string>> = {
  generic: 'keyspace',
  'sorted-set': 'sortedset',
  transactions: 'transaction',
  bf: 'bloom',
};

/** Those that the command declares, or else its group's, and those that follow from its flags. */
export function categoriesOf({ spec, group, flags }: Command): string[] {
  // PUBSUB HELP is in the group, yet only the flag earns the category.
  const own = spec.categories ?? (group === 'pubsub' ? [] : [CATEGORY_OF_GROUP[group] ?? group]);
  const implied: Readonly<Record<string, unknown>> = {
    read: flags & Flag.readonly && !own.includes('scripting'),
    write: flags & Flag.write,
    admin: flags & Flag.admin,
    dangerous: flags & Flag.admin,
    pubsub: flags & Flag.pubsub,
    blocking: flags & Flag.blocking,
    fast: flags & Flag.fast,
    slow: !(flags & Flag.fast),
  };
  return CATEGORIES.filter((category) => own.includes(category) || implied[category]);
}
