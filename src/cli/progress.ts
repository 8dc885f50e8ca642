import type { Engine } from '../engine/engine.ts';
import { Durability, type LoadProgress } from '../engine/ports/durability.ts';
import { stopwatch } from '../util/clock.ts';
import { MB } from '../util/numbers/units.ts';

/** Also how long a load must take to be shown at all. */
const REDRAW_MS = 200;
const ERASE_LINE = '\r\x1b[K';

/** Keeps one line of a terminal up to date while data loads. Returns what erases it, to make way for the server log. */
export function showLoadProgress(engine: Engine): () => void {
  let drawAt: number | undefined;
  let isShown = false;
  const erase = (): void => {
    if (isShown) process.stderr.write(ERASE_LINE);
    isShown = false;
  };
  engine.service(Durability).progressed.on((progress) => {
    if (progress === undefined) {
      drawAt = undefined;
      erase();
      return;
    }
    drawAt ??= stopwatch() + REDRAW_MS;
    if (stopwatch() < drawAt || !process.stderr.isTTY) return;
    // The terminal may be closed halfway.
    if (process.stderr.listenerCount('error') === 0) process.stderr.on('error', () => undefined);
    process.stderr.write(ERASE_LINE + describe(progress));
    drawAt = stopwatch() + REDRAW_MS;
    isShown = true;
  });
  return erase;
}

function describe({ loadedBytes, totalBytes }: LoadProgress): string {
  const share = totalBytes === 0 ? '' : ` (${Math.floor((loadedBytes / totalBytes) * 100)}%)`;
  return `Loading: ${Math.round(loadedBytes / MB)} MB${share}`;
}
