/** Which view each type has. */
import type { ValueView } from '../../store/value.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Content, ValuePage, ValueQuery } from '../api.ts';
import * as core from './core-values.ts';
import { jsonContent } from './json-rows.ts';
import * as modules from './module-values.ts';
import { summarize } from './text.ts';
import type { Viewer } from './viewer.ts';

/** Each takes the view of the type that it is listed under. */
const CONTENTS: Readonly<Record<string, (value: never, look: core.Look) => Content>> = {
  string: core.stringContent,
  hyperloglog: core.hyperLogLogContent,
  list: core.listContent,
  set: core.setContent,
  zset: core.sortedSetContent,
  hash: core.hashContent,
  stream: core.streamContent,
  'ReJSON-RL': jsonContent,
  'TSDB-TYPE': (_, look) => modules.timeSeriesContent(look),
  array: (_, look) => modules.arrayContent(look),
  vectorset: (_, look) => modules.vectorSetContent(look),
  'MBbloom--': (_, look) => modules.filterContent('BF.INFO', look),
  MBbloomCF: (_, look) => modules.filterContent('CF.INFO', look),
  'CMSk-TYPE': (_, look) => modules.countMinContent(look),
  'TopK-TYPE': (_, look) => modules.topKContent(look),
  'TDIS-TYPE': modules.tDigestContent,
  trietype0: modules.suggestionsContent,
};

export function valuePage(viewer: Viewer, query: ValueQuery): ValuePage | null {
  const db = viewer.database(query.db);
  const stored = viewer.find(db, query.key);
  if (stored === undefined) return null;
  const value: Slice | ValueView = stored.value;
  const sketch = value instanceof Slice ? core.asHyperLogLog(value) : undefined;
  const form = sketch === undefined ? stored.type : 'hyperloglog';
  const content = CONTENTS[form]?.((sketch ?? value) as never, { ...query, viewer, db });
  return { summary: summarize(stored), form, ...(content ?? { size: '', sections: [] }) };
}
