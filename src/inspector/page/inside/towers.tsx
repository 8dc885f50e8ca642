/** A skiplist: a tower for each node, and an arrow with its span for each link. */
import type { VNode } from 'preact';
import type { Text, Tower } from '../../api.ts';
import { readable } from '../bytes.ts';
import { count } from '../format.ts';

const MARGIN = 56;
const STEP = 92;
const WIDTH = 34;
const LEVEL = 30;
const LABELS = 44;
const LABEL_LETTERS = 11;
/** A picture that is still too wide at this scale scrolls. */
const MIN_SCALE = 0.85;

export function Towers({ towers, beyond }: { towers: readonly Tower[]; beyond: number }): VNode {
  const levels = towers[0].links.length;
  const xOf = (tower: number): number => MARGIN + tower * STEP;
  const yOf = (level: number): number => (levels - 1 - level) * LEVEL + 6;
  const end = xOf(towers.length);
  const width = end + (beyond > 0 ? 1.5 : 0.4) * STEP;
  const base = yOf(-1);
  return (
    <div class="towers">
      <svg
        viewBox={`0 0 ${width} ${base + LABELS}`}
        style={{ minWidth: `${MIN_SCALE * width}px`, maxWidth: `${width}px` }}
        role="img"
        aria-label="Towers"
      >
        {towers[0].links.map((_, level) => (
          <text class="level" x={0} y={yOf(level) + 17}>
            level {level}
          </text>
        ))}
        {towers.map(({ links, member, score }, i) => (
          <g class="tower">
            {links.map(({ span, to }, level) => {
              const [from, y] = [xOf(i) + WIDTH, yOf(level) + 13];
              const target = typeof to === 'number' ? xOf(to) : end;
              return (
                <>
                  <rect x={xOf(i)} y={yOf(level)} width={WIDTH} height={LEVEL - 4} rx={4} />
                  <path d={`M${from} ${y}H${target - 2}m-5 -4l5 4l-5 4`} />
                  <text class="span" x={(from + target) / 2 - 2} y={y - 5}>
                    {count(span)}
                  </text>
                  {typeof to !== 'number' && (
                    <text class="level" x={end + 6} y={y + 4}>
                      {to === 'end' ? 'end' : level === 0 ? `${count(beyond)} more members` : 'onward'}
                    </text>
                  )}
                </>
              );
            })}
            <text class="member" x={xOf(i) + WIDTH / 2} y={base + 14}>
              {shortened(member)}
            </text>
            <text class="score" x={xOf(i) + WIDTH / 2} y={base + 30}>
              {shortened(score)}
            </text>
          </g>
        ))}
      </svg>
    </div>
  );
}

function shortened(text: Text): string {
  const letters = [...readable(typeof text === 'string' ? text : text.start)];
  return letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS - 1).join('')}…` : letters.join('');
}
