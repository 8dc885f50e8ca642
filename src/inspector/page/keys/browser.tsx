/** The filter and the tree of keys, beside whatever shows the selected one. */
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Level, Tree, TreeQuery } from '../../api.ts';
import { toBytes } from '../bytes.ts';
import { useLive, useShared } from '../context.ts';
import { count } from '../format.ts';
import { Empty, Failure, PLAIN_INPUT, TYPES } from '../parts.tsx';
import { KeyTree, ROWS_AT_FIRST } from './tree.tsx';

interface BrowserProps {
  readonly selected: string | undefined;
  /** While it is not, it asks for nothing, and remembers its filter and its open folders. */
  readonly isShown: boolean;
  readonly children: ComponentChildren;
  onAdd(): void;
}

export function Browser({ selected, isShown, children, onAdd }: BrowserProps): VNode | null {
  const { db } = useShared();
  const [filter, setFilter] = useState('');
  const [type, setType] = useState('');
  const [open, setOpen] = useState<ReadonlyMap<string, number>>(new Map([['', ROWS_AT_FIRST]]));
  const reveal = (key: string): void => {
    const above = [...key.matchAll(/:/g)].map(({ index }) => [key.slice(0, index + 1), ROWS_AT_FIRST] as const);
    setOpen((old) => (above.every(([prefix]) => old.has(prefix)) ? old : new Map([...above, ...old])));
  };
  useEffect(() => reveal(selected ?? ''), [selected]);
  if (!isShown) return null;
  const setRows = (prefix: string, rows: number): void =>
    setOpen((old) => new Map([...new Map(old).set(prefix, rows)].filter(([, limit]) => limit > 0)));
  return (
    <main class="browser">
      <section class="sidebar" aria-label="Keys">
        <div class="toolbar">
          <input
            type="search"
            aria-label="Filter keys"
            placeholder="Filter keys"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
            {...PLAIN_INPUT}
          />
          <select aria-label="Type" value={type} onChange={(event) => setType(event.currentTarget.value)}>
            <option value="">All types</option>
            {Object.entries(TYPES).map(([value, [name]]) => (
              <option value={value}>{name}</option>
            ))}
          </select>
          <button type="button" aria-label="New key" title="New key" onClick={onAdd}>
            +
          </button>
        </div>
        <Listing query={{ db, filter: toBytes(filter), type, open: [...open] }} selected={selected} setRows={setRows} />
      </section>
      <div class="detail">{children}</div>
    </main>
  );
}

interface ListingProps {
  readonly query: TreeQuery;
  readonly selected: string | undefined;
  setRows(prefix: string, rows: number): void;
}

function Listing({ query, selected, setRows }: ListingProps): VNode {
  const { ask } = useShared();
  const scope = JSON.stringify({ ...query, open: [] });
  // A folder shows a scan that is under way only if it has no finished one to show.
  const finished = useRef({ scope, levels: [] as readonly Level[] });
  const { data: tree, error } = useLive<Tree>(JSON.stringify(query), async (show) => {
    const known = finished.current.scope === scope ? finished.current.levels : [];
    for (let isFresh = true; ; isFresh = false) {
      const found = await ask('tree', { ...query, isFresh });
      const levels = found.levels.map((level) => known.find(({ prefix }) => prefix === level.prefix) ?? level);
      if (!show(found.progress === 1 ? found : { ...found, levels })) return 0;
      if (found.progress < 1) continue;
      finished.current = { scope, levels: found.levels };
      return found.milliseconds;
    }
  });
  if (tree === undefined) return <Failure text={error} />;
  const total = tree.levels[0].count;
  const isFiltered = query.filter !== '' || query.type !== '';
  if (total === 0 && tree.progress === 1) {
    if (isFiltered) return <Empty title="No key fits the filter" />;
    return <Empty title={`db${query.db} is empty`}>Keys show here as soon as a client stores them.</Empty>;
  }
  return (
    <>
      <KeyTree levels={tree.levels} open={new Map(query.open)} selected={selected} setRows={setRows} />
      <footer>
        {count(total)} {total === 1 ? 'key' : 'keys'}
        {isFiltered && ' found'}
        {tree.progress < 1 && <progress aria-label="Scanning" value={tree.progress} />}
      </footer>
    </>
  );
}
