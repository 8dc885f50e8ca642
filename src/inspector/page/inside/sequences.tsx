/** The pictures that read from left to right: runs of bytes, and chains of blocks. */
import type { VNode } from 'preact';
import type { Block, ByteRun } from '../../api.ts';
import { hex } from '../bytes.ts';
import { count, size } from '../format.ts';
import { Bytes } from '../parts.tsx';
import { Legend } from './legend.tsx';

export function ByteRuns({ runs, omitted }: { runs: readonly ByteRun[]; omitted: number }): VNode {
  const roles = runs.flatMap(({ parts }) => parts.map(({ role }) => [`is-${role}`, role]));
  return (
    <>
      <ol class="runs">
        {runs.map(({ label, meaning, parts }) => (
          <li>
            <span class="hex">
              {parts.map(({ role, bytes }) => (
                <span class={`is-${role}`}>
                  {typeof bytes === 'string' ? hex(bytes).join(' ') : `${hex(bytes.start).join(' ')} …`}
                </span>
              ))}
            </span>
            <Bytes of={meaning === '' ? '""' : meaning} />
            <small>{label}</small>
          </li>
        ))}
        {omitted > 0 && <li class="muted">and {count(omitted)} more bytes</li>}
      </ol>
      <Legend of={Object.fromEntries(roles)} />
    </>
  );
}

export function Chain({ blocks, count: total }: { blocks: readonly Block[]; count: number }): VNode {
  const largest = Math.max(...blocks.map(({ bytes }) => bytes));
  return (
    <ol class="chain">
      {blocks.map((block, i) => (
        <>
          {block.number > i && blocks[i - 1].number === i - 1 && (
            <li class="gap">{count(total - blocks.length)} more</li>
          )}
          <li>
            <small>#{count(block.number)}</small>
            <b>{count(block.count)}</b> in {size(block.bytes)}
            <i style={{ width: `${(100 * block.bytes) / largest}%` }} />
            <small>
              from <Bytes of={block.first} />
            </small>
          </li>
        </>
      ))}
    </ol>
  );
}
