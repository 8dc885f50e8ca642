import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Point } from '../api.ts';

interface PlotProps {
  readonly label: string;
  readonly points: readonly Point[];
  readonly xs: readonly [number, number];
  readonly ys: readonly [number, number];
}

/** The share of the way from one end of the range to the other, in hundredths. */
const share = (value: number, [low, high]: readonly [number, number]): number =>
  high === low ? 50 : (100 * (value / 2 - low / 2)) / (high / 2 - low / 2);

/** A line over a filled area, stretched to its box. */
export function Plot({ label, points, xs, ys }: PlotProps): VNode {
  const line = points.map(([x, y]) => `${share(x, xs).toFixed(2)},${(100 - share(y, ys)).toFixed(2)}`);
  const [first, last] = [line[0], line.at(-1)].map((point) => point?.split(',')[0]);
  return (
    <svg class="plot" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={label}>
      {line.length > 0 && <polygon points={`${first},100 ${line.join(' ')} ${last},100`} />}
      <polyline points={[line[0], ...line].join(' ')} />
    </svg>
  );
}

interface ChartProps extends Pick<PlotProps, 'label' | 'points'> {
  showX(x: number): string;
  showY(y: number): string;
}

/** A plot with the ends of its axes, and the values at the pointer. The points are in order of x. */
export function Chart({ label, points, showX, showY }: ChartProps): VNode {
  const [pointer, setPointer] = useState<number>();
  const values = points.map(([, y]) => y);
  const xs = [points[0][0], points[points.length - 1][0]] as const;
  const ys = [Math.min(...values), Math.max(...values)] as const;
  const distance = ([x]: Point): number => Math.abs(share(x, xs) - (pointer ?? 100));
  const [x, y] = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  const follow = ({ currentTarget, clientX }: PointerEvent): void => {
    const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
    setPointer((100 * (clientX - left)) / width);
  };
  return (
    <div class="chart">
      <p class="reading">
        <b>{showY(y)}</b> at {showX(x)}
      </p>
      <div class="axis y">
        <span>{showY(ys[1])}</span>
        <span>{showY(ys[0])}</span>
      </div>
      <div class="area" onPointerMove={follow} onPointerLeave={() => setPointer(undefined)}>
        <Plot label={label} points={points} xs={xs} ys={ys} />
        <i class="dot" style={{ left: `${share(x, xs)}%`, bottom: `${share(y, ys)}%` }} />
      </div>
      <div class="axis x">
        <span>{showX(xs[0])}</span>
        <span>{showX(xs[1])}</span>
      </div>
    </div>
  );
}
