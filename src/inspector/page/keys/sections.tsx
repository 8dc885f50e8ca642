import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Row, Section, Text } from '../../api.ts';
import { Chart } from '../chart.tsx';
import type { Words } from '../context.ts';
import { count, instant, measure } from '../format.ts';
import { Bytes, ConfirmButton, TimeLeft } from '../parts.tsx';
import { Draft } from './draft.tsx';
import type { Editor } from './editors.ts';
import { JsonTree } from './json.tsx';
import { StringValue } from './string.tsx';

/** The key that the sections are of. */
export interface Subject {
  readonly name: string;
  readonly editor: Editor | undefined;
  /** Sends the commands, and shows their error if they have one. */
  apply(...commands: Words[]): Promise<boolean>;
  unfold(path: string, from: number | null): void;
}

const POSITIONS: readonly string[] = ['Index', 'Rank'];

export function SectionView({ section, subject }: { section: Section; subject: Subject }): VNode {
  switch (section.kind) {
    case 'text':
      return <StringValue {...section} name={subject.name} />;
    case 'json':
      return <JsonTree rows={section.rows} subject={subject} />;
    case 'table':
    case 'elements':
      return <Table {...section} subject={section.kind === 'elements' ? subject : undefined} />;
    case 'facts':
      return (
        <dl class="facts">
          {section.facts.map(([name, value]) => (
            <div>
              <dt>{name}</dt>
              <dd>
                <Bytes of={value} />
              </dd>
            </div>
          ))}
        </dl>
      );
    case 'bars':
      return <Bars bars={section.bars} />;
    case 'series':
    case 'distribution':
      if (section.points.length === 0) return <p class="muted">There is nothing to draw yet.</p>;
      if (section.kind === 'series')
        return <Chart label="Samples" points={section.points} showX={instant} showY={measure} />;
      return (
        <Chart label="Distribution" points={section.points} showX={measure} showY={(y) => `p${Number(y.toFixed(1))}`} />
      );
  }
}

function Bars({ bars }: { bars: readonly (readonly [Text, number])[] }): VNode {
  const most = Math.max(1, ...bars.map(([, amount]) => amount));
  return (
    <div class="bars">
      {bars.map(([item, amount]) => (
        <>
          <Bytes of={item} />
          <span>
            <i style={{ width: `${(80 * amount) / most}%` }} /> {count(amount)}
          </span>
        </>
      ))}
    </div>
  );
}

export function Table(props: {
  columns: readonly string[];
  rows: readonly Row[];
  subject?: Subject | undefined;
}): VNode {
  const { columns, rows, subject } = props;
  const { identity: naming = 0, change, remove } = subject?.editor ?? {};
  const [editing, setEditing] = useState<Text>();
  if (rows.length === 0) return <p class="muted">Nothing here.</p>;
  const rowOf = (row: Row): VNode => {
    const identity = row[naming];
    const name = subject?.name as string;
    const isNamed = typeof identity === 'string';
    const cellOf = (cell: Text, column: number): VNode => {
      if (isNamed && identity === editing && column === change?.column && typeof cell === 'string') {
        const words = (value: string): Words => change.words(name, identity, value);
        return <Draft label={columns[column]} bytes={cell} words={words} onClose={() => setEditing(undefined)} />;
      }
      if (columns[0] === 'Field' && columns[column] === 'Expires')
        return <TimeLeft deadline={cell === '' ? null : Number(cell)} />;
      return (
        <div class="cell">
          <Bytes of={cell} />
          {column === 0 && columns[0] === 'Timestamp' && <small class="muted"> {instant(Number(cell))} UTC</small>}
        </div>
      );
    };
    return (
      <tr key={isNamed ? identity : undefined}>
        {row.map((cell, column) => (
          <td>{cellOf(cell, column)}</td>
        ))}
        {subject && (
          <td class="actions">
            {isNamed && change && typeof row[change.column] === 'string' && (
              <button type="button" class="quiet" onClick={() => setEditing(identity)}>
                Edit
              </button>
            )}
            {isNamed && remove && (
              <ConfirmButton label="Remove" onConfirm={() => subject.apply(...remove(name, identity))} />
            )}
          </td>
        )}
      </tr>
    );
  };
  return (
    <table class={POSITIONS.includes(columns[0]) ? 'rows numbered' : 'rows'}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th>
              <Bytes of={column} />
            </th>
          ))}
          {subject && <td />}
        </tr>
      </thead>
      <tbody>{rows.map(rowOf)}</tbody>
    </table>
  );
}
