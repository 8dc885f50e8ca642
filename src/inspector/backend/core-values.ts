/** A page of each core type, read from the value itself. */
import type { Database } from '../../store/database.ts';
import type { HashView } from '../../store/values/hash.ts';
import type { ListView } from '../../store/values/list.ts';
import type { SetView } from '../../store/values/set.ts';
import type { SortedSetView } from '../../store/values/sorted-set.ts';
import type { StreamView } from '../../store/values/stream-view.ts';
import { countRanks, HyperLogLog } from '../../structures/hyperloglog.ts';
import { parseStreamId } from '../../structures/stream-id.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { attempt } from '../../util/errors.ts';
import { formatDouble } from '../../util/numbers/double.ts';
import type { Content, Row, Section, ValueQuery } from '../api.ts';
import { clip, counted, PAGE_ROWS } from './text.ts';
import type { Viewer } from './viewer.ts';

const STRING_PAGE_BYTES = 64 * 1024;
const STREAM_COLUMNS = 8;
const FIELD_NAME_BYTES = 64;

export interface Look extends Omit<ValueQuery, 'db'> {
  readonly viewer: Viewer;
  readonly db: Database;
}

/** Undefined unless the string is a sound one. */
export function asHyperLogLog(bytes: Slice): HyperLogLog | undefined {
  return attempt(() => {
    const sketch = new HyperLogLog(bytes);
    sketch.ranks();
    return sketch;
  });
}

export function hyperLogLogContent(sketch: HyperLogLog, { viewer, key }: Look): Content {
  viewer.require('PFCOUNT', key);
  const count = String(countRanks(sketch.ranks()));
  const facts = Object.entries({
    'Distinct elements': `about ${count}`,
    'Standard error': '0.81%',
    Registers: sketch.isDense ? 'dense' : 'sparse',
  });
  return { size: `about ${counted(count, 'element')}`, sections: [{ kind: 'facts', facts }] };
}

export function stringContent(bytes: Slice, { viewer, key, cursor }: Look): Content {
  viewer.require('GET', key);
  const { from, to, next } = windowOf(cursor, bytes.length, STRING_PAGE_BYTES);
  const text = bytes.sub(from, to).toString();
  const sections = [{ kind: 'text', text, isWhole: text.length === bytes.length }] as const;
  return { size: counted(bytes.length, 'byte'), sections, next };
}

export function listContent(list: ListView, { viewer, key, cursor }: Look): Content {
  viewer.require('LRANGE', key, 0, -1);
  const { from, to, next } = windowOf(cursor, list.size);
  const rows: Row[] = [];
  if (from < to) list.walk(from, to - from, false, (element) => rows.push([String(from + rows.length), clip(element)]));
  return { size: counted(list.size, 'element'), sections: [elements(['Index', 'Element'], rows)], next };
}

export function sortedSetContent(zset: SortedSetView, { viewer, key, cursor }: Look): Content {
  viewer.require('ZRANGE', key, 0, -1);
  const { from, to, next } = windowOf(cursor, zset.size);
  const rows: Row[] = [];
  zset.walk({ from, to }, false, (member, score) =>
    rows.push([String(from + rows.length), clip(member), formatDouble(score)]),
  );
  return { size: counted(zset.size, 'member'), sections: [elements(['Rank', 'Member', 'Score'], rows)], next };
}

export function setContent(set: SetView, { viewer, key, cursor }: Look): Content {
  viewer.require('SMEMBERS', key);
  const { rows, next } = scanned(cursor, (at, add) => set.scan(at, (member) => add([clip(member)])));
  return { size: counted(set.size, 'member'), sections: [elements(['Member'], rows)], next };
}

export function hashContent(hash: HashView, { viewer, key, cursor }: Look): Content {
  viewer.require('HGETALL', key);
  const { store } = viewer.engine;
  const isTimed = hash.nextFieldDeadline !== Infinity;
  const { rows, next } = scanned(cursor, (at, add) =>
    hash.scan(at, (field, value, deadline) => {
      const expiry = isTimed ? [deadline === Infinity ? '' : String(deadline)] : [];
      if (!store.isPast(deadline)) add([clip(field), clip(value), ...expiry]);
    }),
  );
  const columns = ['Field', 'Value', ...(isTimed ? ['Expires'] : [])];
  return { size: counted(hash.size, 'field'), sections: [elements(columns, rows)], next };
}

/** The newest entries come first, and each of the first few field names has a column. */
export function streamContent(stream: StreamView, { viewer, key, cursor }: Look): Content {
  viewer.require('XRANGE', key, '-', '+');
  const names: string[] = [];
  const entries: { id: string; values: Row[number][]; others: number }[] = [];
  let next: string | undefined;
  for (const entry of stream.log.reverseRange(undefined, parseStreamId(Slice.from(cursor), 0))) {
    if (entries.length === PAGE_ROWS) {
      next = entry.id.toString();
      break;
    }
    const shown = { id: entry.id.toString(), values: [] as Row[number][], others: 0 };
    entry.forEachField((field, value) => {
      const name = clip(field, FIELD_NAME_BYTES);
      if (typeof name === 'string' && names.length < STREAM_COLUMNS && !names.includes(name)) names.push(name);
      const column = names.indexOf(name as string);
      if (column === -1 || column in shown.values) shown.others++;
      else shown.values[column] = clip(value);
    });
    entries.push(shown);
  }
  const hasOthers = entries.some(({ others }) => others > 0);
  const rows = entries.map(({ id, values, others }) => [
    id,
    ...names.map((_, column) => values[column] ?? ''),
    ...(hasOthers ? [counted(others, 'more field')] : []),
  ]);
  const table = { ...elements(['ID', ...names, ...(hasOthers ? [''] : [])], rows), title: 'Entries, newest first' };
  const groups = viewer.may('XINFO', 'GROUPS', key) && stream.groups.size > 0 ? groupsOf(stream) : [];
  return { size: counted(stream.length, 'entry', 'entries'), sections: [...groups, table], next };
}

function groupsOf(stream: StreamView): Section[] {
  const groups: Row[] = [];
  const consumers: Row[] = [];
  for (const [name, group] of stream.groups) {
    if (groups.length === PAGE_ROWS) break;
    groups.push([clip(name), ...[group.lastId, group.pending.size, stream.lag(group) ?? 'unknown'].map(String)]);
    for (const [consumer, { pending }] of group.consumers) {
      if (consumers.length === PAGE_ROWS) break;
      consumers.push([clip(consumer), clip(name), String(pending.size)]);
    }
  }
  const tables = [
    { kind: 'table', title: 'Groups', columns: ['Group', 'Last delivered', 'Pending', 'Lag'], rows: groups },
    { kind: 'table', title: 'Consumers', columns: ['Consumer', 'Group', 'Pending'], rows: consumers },
  ] as const;
  return tables.filter(({ rows }) => rows.length > 0);
}

export function elements(columns: readonly string[], rows: readonly Row[]): Section {
  return { kind: 'elements', columns, rows };
}

function windowOf(
  cursor: string,
  size: number,
  span = PAGE_ROWS,
): Pick<Content, 'next'> & { from: number; to: number } {
  const from = Math.min(Math.max(Math.trunc(Number(cursor)) || 0, 0), size);
  const to = Math.min(from + span, size);
  return { from, to, next: to < size ? String(to) : undefined };
}

/** A packed value is one step of a SCAN however long it is, so a cursor also says how many rows of its step to skip. */
function scanned(
  cursor: string,
  step: (at: number, add: (row: Row) => void) => number,
): Pick<Content, 'next'> & { rows: Row[] } {
  let [at, skipped = 0] = cursor.split('+').map(Number);
  const rows: Row[] = [];
  do {
    const room = PAGE_ROWS - rows.length;
    let seen = 0;
    const after = step(at, (row) => void (seen++ >= skipped && rows.length < PAGE_ROWS && rows.push(row)));
    if (seen > skipped + room) return { rows, next: `${at}+${skipped + room}` };
    [at, skipped] = [after, 0];
  } while (at !== 0);
  return { rows };
}
