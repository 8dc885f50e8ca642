/** The pictures with a cell for each slot or register. */
import type { VNode } from 'preact';
import type { Row, SlotTable } from '../../api.ts';
import { count } from '../format.ts';
import { Table } from '../keys/sections.tsx';
import { Legend } from './legend.tsx';

const SLOT_COLUMNS = 128;
const REGISTER_COLUMNS = 256;
/** Higher ranks are too rare to need colours of their own. */
const RANKS = [1, 2, 3, 4, 5, 6];

/** One path for all the cells that fit, since there may be thousands. */
function cells(marks: string, columns: number, side: number, fits: (mark: string) => boolean): string {
  const square = (i: number): string => `M${i % columns} ${Math.floor(i / columns)}h${side}v${side}h-${side}z`;
  return Array.from(marks, (mark, i) => (fits(mark) ? square(i) : '')).join('');
}

export function Slots({ tables, first }: { tables: readonly SlotTable[]; first: readonly Row[] }): VNode {
  const columns = Math.max(...tables.map(({ size }) => size)) > 512 ? SLOT_COLUMNS : SLOT_COLUMNS / 2;
  const kinds = { '.': 'is-free', '-': 'is-emptied', h: 'is-home', d: 'is-displaced' };
  const legend = { 'is-home': 'at its home', 'is-displaced': 'displaced by a collision', 'is-free': 'free' };
  return (
    <>
      {tables.map(({ name, size, slots }) => (
        <>
          <h4>
            {name}: {count(size)} slots{slots.length < size && `, of which the first ${count(slots.length)}`}
          </h4>
          <svg
            class="grid"
            viewBox={`0 0 ${columns} ${Math.ceil(slots.length / columns)}`}
            role="img"
            aria-label={name}
          >
            {Object.entries(kinds).map(([mark, kind]) => (
              <path class={kind} d={cells(slots, columns, 0.82, (each) => each === mark)} />
            ))}
          </svg>
        </>
      ))}
      <Legend of={tables.length > 1 ? { ...legend, 'is-emptied': 'moved to the new table' } : legend} />
      <details>
        <summary>The first entries</summary>
        <Table columns={['Slot', 'Home', 'Hash', 'Name']} rows={first} />
      </details>
    </>
  );
}

export function Registers({ registers }: { registers: string }): VNode {
  const rankOf = (register: string): number => Math.min(register.charCodeAt(0), RANKS.length);
  const values = Array.from(registers, (register) => register.charCodeAt(0));
  const names = RANKS.map((rank) => [`rank-${rank}`, rank < RANKS.length ? `${rank}` : `${rank} or more`]);
  return (
    <>
      <h4>
        {count(values.filter((value) => value > 0).length)} in use, and the highest holds {Math.max(...values)}
      </h4>
      <svg
        class="grid registers"
        viewBox={`0 0 ${REGISTER_COLUMNS} ${registers.length / REGISTER_COLUMNS}`}
        role="img"
        aria-label="Registers"
      >
        {RANKS.map((rank) => (
          <path class={`rank-${rank}`} d={cells(registers, REGISTER_COLUMNS, 1, (each) => rankOf(each) === rank)} />
        ))}
      </svg>
      <Legend of={Object.fromEntries(names)} />
    </>
  );
}
