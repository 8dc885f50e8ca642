import type { Engine, InfoFields } from '../../../engine/engine.ts';
import { Cursors } from '../aggregation/cursors.ts';
import { Catalog } from './catalog.ts';
import type { SearchIndex } from './search-index.ts';

/** The sections of INFO about all of a server's indexes. */
export function infoSectionsOf(engine: Engine): Record<string, InfoFields> {
  const { indexes, indexer } = engine.service(Catalog);
  const total = (count: (index: SearchIndex) => number): number =>
    [...indexes.values()].reduce((sum, index) => sum + count(index), 0);
  return {
    search_indexes: {
      search_number_of_indexes: indexes.size,
      search_number_of_active_indexes_indexing: total((index) => Number(indexer.progress(index) !== undefined)),
    },
    search_memory: { search_used_memory_indexes: total(({ bytes }) => bytes) },
    search_cursors: { search_global_total_user: engine.service(Cursors).size },
    search_warnings_and_errors: { search_errors_indexing_failures: total(({ failures }) => failures.count) },
  };
}
