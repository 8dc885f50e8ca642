/** The shapes of the larger structures. Each is bounded, whatever the structure's size. */
import { type Handle, NONE } from '../../structures/arena.ts';
import type { Dict } from '../../structures/dict.ts';
import type { Skiplist } from '../../structures/skiplist.ts';
import { formatDouble } from '../../util/numbers/double.ts';
import type { Block, Drawing, Row, SlotTable, Tower } from '../api.ts';
import { clip } from './text.ts';

const MAX_SLOTS = 2048;
const LISTED_SLOTS = 8;
const BLOCKS_AT_EACH_END = 6;
const MAX_TOWERS = 24;
export const LABEL_BYTES = 24;

export function slotsOf(dict: Dict): Drawing {
  const { table, old, rehashIndex } = dict.tables;
  const homeOf = (slots: ArrayLike<number>, slot: number): number => slots[2 * slot] & (slots.length / 2 - 1);
  const draw = (name: string, slots: ArrayLike<number>, emptied: number): SlotTable => {
    const size = slots.length / 2;
    const marks = Array.from({ length: Math.min(size, MAX_SLOTS) }, (_, slot) => {
      if (slots[2 * slot + 1] === NONE) return slot < emptied ? '-' : '.';
      return homeOf(slots, slot) === slot ? 'h' : 'd';
    });
    return { name, size, slots: marks.join('') };
  };
  const first: Row[] = [];
  for (let slot = 0; slot < Math.min(table.length / 2, MAX_SLOTS) && first.length < LISTED_SLOTS; slot++) {
    const entry = table[2 * slot + 1];
    if (entry === NONE) continue;
    const hash = (table[2 * slot] >>> 0).toString(16).padStart(8, '0');
    first.push([String(slot), String(homeOf(table, slot)), hash, clip(dict.key(entry), LABEL_BYTES)]);
  }
  const tables =
    old.length === 0
      ? [draw('Table', table, 0)]
      : [draw(`Old table, emptied up to slot ${rehashIndex}`, old, rehashIndex), draw('New table', table, 0)];
  return { kind: 'slots', tables, first };
}

export function chainOf<T>(items: readonly T[], describe: (item: T) => Omit<Block, 'number'>): Drawing {
  const count = items.length;
  const numbers = Array.from({ length: Math.min(count, 2 * BLOCKS_AT_EACH_END) }, (_, i) =>
    i < BLOCKS_AT_EACH_END ? i : Math.max(i, count - 2 * BLOCKS_AT_EACH_END + i),
  );
  return { kind: 'chain', count, blocks: numbers.map((number) => ({ number, ...describe(items[number]) })) };
}

export function towersOf(list: Skiplist, members: Dict): Drawing {
  const nodes: Handle[] = [];
  for (let node = list.first; node !== NONE && nodes.length < MAX_TOWERS; node = list.next(node, 0)) nodes.push(node);
  const towers = nodes.map((node): Tower => {
    const links = Array.from({ length: list.levelsOf(node) }, (_, level): Tower['links'][number] => {
      const next = list.next(node, level);
      const to = next === NONE ? 'end' : nodes.includes(next) ? nodes.indexOf(next) : 'beyond';
      return { span: list.span(node, level), to };
    });
    const member = clip(members.key(list.rows.entry(node, 0)), LABEL_BYTES);
    return { links, member, score: formatDouble(list.rows.score(node, 0)) };
  });
  return { kind: 'towers', towers, beyond: nodes.reduce((rest, node) => rest - list.rowCount(node), members.size) };
}
