/** The pictures of a key, from the structures that hold it now. Its encoding's name is not asked: that is Redis's. */
import type { Value } from '../../store/value.ts';
import { Form } from '../../store/value.ts';
import type { List } from '../../store/values/list.ts';
import type { SortedSet } from '../../store/values/sorted-set.ts';
import type { Stream } from '../../store/values/stream.ts';
import { Intset } from '../../structures/intset.ts';
import { FIRST, Listpack } from '../../structures/listpack.ts';
import type { StreamBlock, StreamEntry } from '../../structures/stream-block.ts';
import { Slice } from '../../util/bytes/slice.ts';
import type { Inside, Picture } from '../api.ts';
import { entryBytes, intsetBytes, listpackBytes, MAX_RUNS } from './byte-runs.ts';
import { asHyperLogLog } from './core-values.ts';
import { chainOf, LABEL_BYTES, slotsOf, towersOf } from './drawings.ts';
import { IDEAS } from './ideas.ts';
import { clip, summarize } from './text.ts';
import type { Viewer } from './viewer.ts';

/** A stream entry's flags, and the two halves of its ID. */
const ELEMENTS_BEFORE_BODY = 3;
const ROLES: Readonly<Record<string, readonly string[]>> = {
  hash: ['field', 'value'],
  zset: ['member', 'score'],
  set: ['member'],
  list: ['element'],
};

export function insideOf(viewer: Viewer, id: number, key: string): Inside | null {
  const db = viewer.database(id);
  const stored = viewer.find(db, key);
  if (stored === undefined) return null;
  viewer.require('DUMP', key);
  const { keyspace } = db;
  const entry = keyspace.dict.find(stored.key);
  const value = keyspace.value(entry);
  const pictures = value instanceof Slice ? stringPictures(value) : objectPictures(value);
  return { summary: summarize(stored), pictures: [...pictures, { ...IDEAS.entry, ...entryBytes(keyspace, entry) }] };
}

function stringPictures(bytes: Slice): Picture[] {
  const sketch = asHyperLogLog(bytes);
  if (sketch === undefined) return [];
  return [{ ...IDEAS.registers, kind: 'registers', registers: Buffer.from(sketch.ranks().bytes).toString('latin1') }];
}

function objectPictures(value: Value): Picture[] {
  const { type, packing, packingForm, index } = value;
  if (packing instanceof Intset) return [{ ...IDEAS.intset, ...intsetBytes(packing) }];
  if (packing instanceof Listpack) {
    const roles = packingForm & Form.timed ? [...ROLES.hash, 'deadline'] : ROLES[type];
    return [{ ...(packingForm & Form.outgrown ? IDEAS.outgrown : IDEAS.listpack), ...listpackBytes(packing, roles) }];
  }
  if (type === 'list') return listPictures(value as List);
  if (type === 'stream') return streamPictures(value as Stream);
  if (index === undefined) return [];
  const skiplist = type === 'zset' ? (value as SortedSet).skiplist : undefined;
  const table = { ...IDEAS.table, ...slotsOf(index) };
  return skiplist === undefined ? [table] : [{ ...IDEAS.skiplist, ...towersOf(skiplist, index) }, table];
}

function listPictures(list: List): Picture[] {
  const packs = list.blocks().map(({ pack }) => pack);
  const chain = chainOf(packs, (pack) => ({
    count: pack.count,
    bytes: pack.byteLength,
    first: clip(pack.element(FIRST), LABEL_BYTES),
  }));
  const head = { ...IDEAS.listpack, title: 'The first node', ...listpackBytes(packs[0], ROLES.list) };
  return [{ ...IDEAS.quicklist, ...chain }, head];
}

function streamPictures(stream: Stream): Picture[] {
  const blocks = stream.blocks();
  const last = blocks.at(-1);
  if (last === undefined) return [];
  const chain = chainOf(blocks, ({ liveCount, pack, baseId }) => ({
    count: liveCount,
    bytes: pack.byteLength,
    first: baseId.toString(),
  }));
  return [
    { ...IDEAS.blocks, ...chain },
    { ...IDEAS.block, ...listpackBytes(last.pack, rolesIn(last)) },
  ];
}

/** What the first elements of a block mean. */
function rolesIn(block: StreamBlock): string[] {
  const repeated = (count: number, ...roles: string[]): string[] => Array(Math.min(count, MAX_RUNS)).fill(roles).flat();
  const { pack, fieldCount } = block;
  const roles = ['live', 'deleted', 'fields', ...repeated(fieldCount, 'field'), 'end of header'];
  for (
    let entry: StreamEntry | undefined = block.first();
    entry && roles.length < MAX_RUNS;
    entry = block.after(entry)
  ) {
    const hasOwnFields = pack.element(pack.previous(entry.end)) !== ELEMENTS_BEFORE_BODY + entry.fieldCount;
    const body = hasOwnFields
      ? ['fields', ...repeated(entry.fieldCount, 'field', 'value')]
      : repeated(fieldCount, 'value');
    roles.push('flags', 'ms delta', 'seq delta', ...body, 'elements');
  }
  return roles;
}
