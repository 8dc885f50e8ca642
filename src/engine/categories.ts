import { type Command, Flag } from './command.ts';
import type { Module } from './module.ts';

/** Redis's own ACL categories, in its order. */
const CORE_CATEGORIES: readonly string[] = [
  ...['keyspace', 'read', 'write', 'set', 'sortedset', 'list', 'hash', 'string', 'array', 'bitmap', 'hyperloglog'],
  ...['geo', 'stream', 'pubsub', 'admin', 'fast', 'slow', 'blocking', 'dangerous', 'connection', 'transaction'],
  'scripting',
];

/** The groups whose category goes by another name. */
const CATEGORY_OF_GROUP: Readonly<Record<string, string>> = {
  generic: 'keyspace',
  'sorted-set': 'sortedset',
  transactions: 'transaction',
};

/** All of a server's categories: its modules' come last. */
export function allCategories(modules: readonly Module[]): string[] {
  return [...new Set([...CORE_CATEGORIES, ...modules.flatMap(({ categories = {} }) => Object.values(categories))])];
}

/**
 * Those that the command declares, or else its group's, and those that follow from its flags.
 * As in Redis, a module's command that declares none has none.
 */
export function categoriesOf({ spec, group, flags }: Command): string[] {
  if (spec.module !== undefined && spec.categories === undefined) return [];
  // PUBSUB HELP is in the group, yet only the flag earns the category.
  const own = spec.categories ?? (group === 'pubsub' ? [] : [CATEGORY_OF_GROUP[group] ?? group]);
  const implied: Readonly<Record<string, unknown>> = {
    read: flags & Flag.readonly && !own.includes('scripting'),
    write: flags & Flag.write,
    admin: flags & Flag.admin,
    dangerous: flags & Flag.admin,
    pubsub: flags & Flag.pubsub,
    blocking: flags & Flag.blocking,
    // A module's command is in neither of these unless it says so.
    fast: flags & Flag.fast && spec.module === undefined,
    slow: !(flags & Flag.fast) && spec.module === undefined,
  };
  const core = CORE_CATEGORIES.filter((category) => own.includes(category) || implied[category]);
  return [...new Set([...core, ...(spec.categories ?? [])])];
}
