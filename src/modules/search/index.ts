/**
 * RediSearch, Redis's query engine. Every server loads this manifest, and the rest only when search is first used.
 *
 * The folders follow a document into an index, and then a query out of it:
 *
 *     schema        which keys an index covers, and which of their fields
 *     text          from a field's text to its terms: the tokenizer, stems, sounds, edit distance
 *     indexes       the inverted, numeric and vector indexes, and how they follow the keyspace
 *     query         from a query's text to a tree, and from that to iterators
 *     iterators     walking lists of document ids together
 *     scoring       how well a document matches, and where
 *     aggregation   rows, and the pipeline that filters, groups and sorts them
 *     suggestions   auto-completion and spelling
 */
import { AuxRegistry } from '../../engine/aux-data.ts';
import { lazyFamily } from '../../engine/command.ts';
import type { Engine, InfoFields } from '../../engine/engine.ts';
import type { Module } from '../../engine/module.ts';
import { REDIS_VERSION } from '../../util/version.ts';
import { Catalog, Dictionaries, families, infoSectionsOf, Suggestions } from './module.lazy.ts';
import { OPTIONS } from './options.lazy.ts';

const COMMANDS = `ft.create ft._createifnx ft.alter ft._alterifnx ft.dropindex ft._dropindexifx ft.drop ft._dropifx
  ft.aliasadd ft._aliasaddifnx ft.aliasupdate ft.aliasdel ft._aliasdelifx ft.synupdate ft.syndump ft.info ft._list
  ft.tagvals ft.get ft.mget ft.del ft.config ft.search ft.aggregate ft.cursor ft.explain ft.explaincli ft.profile ft.hybrid
  ft.sugadd ft.sugget ft.sugdel ft.suglen ft.dictadd ft.dictdel ft.dictdump ft.spellcheck`;

export const search: Module = {
  listing: { name: 'search', version: 80800, using: ['ReJSON'], options: ['handle-io-errors'] },
  files: ['redisearch', 'module-oss'],
  options: () => OPTIONS,
  families: [lazyFamily(COMMANDS, () => families)],
  categories: { search: 'search' },
  types: { trietype0: () => Suggestions },
  infoSections: (engine) => ({ search_version: { search_version: REDIS_VERSION }, ...infoOfIndexes(engine) }),
  auxData: { ft_index0: () => Catalog, scdtype00: () => Dictionaries },
};

/** A server that never used search loads nothing to say so. */
function infoOfIndexes(engine: Engine): Record<string, InfoFields> {
  const isUsed = engine.service(AuxRegistry).inUse.some(({ header }) => header.name === 'ft_index0');
  return isUsed ? infoSectionsOf(engine) : { search_indexes: { search_number_of_indexes: 0 } };
}
