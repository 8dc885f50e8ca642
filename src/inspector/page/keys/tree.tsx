/** The rows of the tree, and the keyboard's way through them. */
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { KeySummary, Level } from '../../api.ts';
import { useShared } from '../context.ts';
import { count, size } from '../format.ts';
import { Badge, Bytes, TimeLeft } from '../parts.tsx';

export const ROWS_AT_FIRST = 200;
const MAX_ROWS = 3200;

type Item = { readonly id: string; readonly parent: string; readonly depth: number } & (
  | { readonly kind: 'folder'; readonly prefix: string; readonly count: number; readonly isOpen: boolean }
  | { readonly kind: 'key'; readonly summary: KeySummary }
  | { readonly kind: 'more'; readonly count: number; readonly rows: number }
);

interface TreeProps {
  readonly levels: readonly Level[];
  readonly open: ReadonlyMap<string, number>;
  readonly selected: string | undefined;
  /** No rows closes the folder. */
  setRows(prefix: string, rows: number): void;
}

export function KeyTree({ levels, open, selected, setRows }: TreeProps): VNode {
  const { select } = useShared();
  const [activeId, setActiveId] = useState(`key ${selected}`);
  const items = itemsUnder('', 0, levels, open);
  const at = Math.max(
    items.findIndex(({ id }) => id === activeId),
    0,
  );
  useEffect(() => setActiveId(`key ${selected}`), [selected]);
  useEffect(() => document.getElementById(`item-${at}`)?.scrollIntoView({ block: 'nearest' }), [activeId]);

  const moveTo = (item: Item | undefined): void => {
    if (item !== undefined) setActiveId(item.id);
    if (item?.kind === 'key' && typeof item.summary.key === 'string') select(item.summary.key);
  };
  const activate = (item: Item): void => {
    moveTo(item);
    if (item.kind === 'folder') setRows(item.prefix, item.isOpen ? 0 : ROWS_AT_FIRST);
    if (item.kind === 'more') setRows(item.parent, Math.min(2 * item.rows, MAX_ROWS));
  };
  const press = (event: KeyboardEvent): void => {
    const item = items[at];
    const isOpen = item?.kind === 'folder' ? item.isOpen : undefined;
    const action = {
      ArrowDown: () => moveTo(items[at + 1]),
      ArrowUp: () => moveTo(items[at - 1]),
      Home: () => moveTo(items[0]),
      End: () => moveTo(items.at(-1)),
      ArrowRight: () => (isOpen === false ? activate(item) : isOpen && moveTo(items[at + 1])),
      ArrowLeft: () => (isOpen ? activate(item) : moveTo(items.find(({ id }) => id === `folder ${item.parent}`))),
      Enter: () => activate(item),
    }[event.key === ' ' ? 'Enter' : event.key];
    if (action === undefined || item === undefined) return;
    event.preventDefault();
    action();
  };
  return (
    <div
      class="tree scroll"
      role="tree"
      aria-label="Keys"
      tabIndex={0}
      aria-activedescendant={`item-${at}`}
      onKeyDown={press}
    >
      {items.map((item, i) => (
        <button
          type="button"
          key={item.id}
          id={`item-${i}`}
          class={i === at ? `${item.kind} active` : item.kind}
          style={{ '--depth': item.depth }}
          role="treeitem"
          tabIndex={-1}
          aria-level={item.depth + 1}
          aria-expanded={item.kind === 'folder' ? item.isOpen : undefined}
          aria-selected={item.kind === 'key' && item.summary.key === selected}
          onFocus={(event) => event.currentTarget.parentElement?.focus()}
          onClick={() => activate(item)}
        >
          <Label {...item} />
        </button>
      ))}
    </div>
  );
}

function Label(item: Item): VNode {
  const skipped = item.parent.length;
  if (item.kind === 'more') {
    const advice = item.rows < MAX_ROWS ? 'show more' : 'narrow the filter';
    return <span class="label">{`${count(item.count)} more: ${advice}`}</span>;
  }
  if (item.kind === 'folder') {
    return (
      <>
        <span class="label">
          <Bytes of={item.prefix.slice(skipped)} />
        </span>
        <span class="muted">{count(item.count)}</span>
      </>
    );
  }
  const { key, type, bytes, deadline } = item.summary;
  const name = typeof key === 'string' ? key.slice(skipped) : { ...key, start: key.start.slice(skipped) };
  return (
    <>
      <Badge type={type} />
      <span class="label" title={typeof key === 'string' ? undefined : 'This name is too long to open here'}>
        {name === '' ? <i class="muted">(empty)</i> : <Bytes of={name} />}
      </span>
      <TimeLeft deadline={deadline} />
      <span class="muted">{size(bytes)}</span>
    </>
  );
}

/** Folders come first, and numbers in names go by their value. */
function itemsUnder(parent: string, depth: number, levels: readonly Level[], open: TreeProps['open']): Item[] {
  const level = levels.find(({ prefix }) => prefix === parent);
  const rows = open.get(parent);
  if (level === undefined || rows === undefined) return [];
  const items = level.rows.map((row): Item => {
    if ('prefix' in row)
      return { ...row, kind: 'folder', id: `folder ${row.prefix}`, parent, depth, isOpen: open.has(row.prefix) };
    const id = typeof row.key === 'string' ? `key ${row.key}` : `long ${row.key.start}`;
    return { kind: 'key', id, parent, depth, summary: row };
  });
  return [
    ...items
      .sort((a, b) => collator.compare(a.id, b.id))
      .flatMap((item) => (item.kind === 'folder' ? [item, ...itemsUnder(item.prefix, depth + 1, levels, open)] : item)),
    ...(level.unlisted > 0
      ? [{ kind: 'more', id: `more ${parent}`, parent, depth, count: level.unlisted, rows } as const]
      : []),
  ];
}

const collator = new Intl.Collator('en', { numeric: true });
