/** The latency monitor's findings as text for people. */
import type { SpikeHistory } from '../../engine/ports/latency-events.ts';

const COLUMNS = 80;
const ROWS = 4;
/** The top of a bar, by how much of its row it fills. */
const CAPS = '_o#';
const AGE_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

const ADVICE: Readonly<Record<string, string>> = {
  command: 'SLOWLOG GET shows which commands these were. Prefer SCAN to KEYS, and take large collections in parts.',
  'fast-command': 'These commands do little work, so suspect a busy machine or a pause of the garbage collector.',
  'expire-cycle': 'Something very large expired, or the machine was busy at the time.',
};

/** A bar for each spike, with its age written downwards below it. */
export function graphOf(event: string, { spikes, worst }: SpikeHistory, now: number): string {
  const lengths = spikes.map(({ milliseconds }) => milliseconds);
  const [low, high] = [Math.min(...lengths), Math.max(...lengths)];
  const columns = spikes.map(({ time, milliseconds }) => {
    const level = Math.min(
      Math.floor(((milliseconds - low) / (high - low || 1)) * ROWS * CAPS.length),
      ROWS * CAPS.length - 1,
    );
    const bar = CAPS[level % CAPS.length] + '|'.repeat(Math.floor(level / CAPS.length));
    return `${bar.padStart(ROWS)} ${age(Math.floor(now / 1000) - time)}`;
  });
  const lines = [`${event} - high ${high} ms, low ${low} ms (all time high ${worst} ms)`, '-'.repeat(COLUMNS)];
  for (let first = 0; first < columns.length; first += COLUMNS) {
    const shown = columns.slice(first, first + COLUMNS);
    const height = Math.max(...shown.map((column) => column.length));
    for (let row = 0; row < height; row++) lines.push(shown.map((column) => column[row] ?? ' ').join(''));
  }
  return `${lines.join('\n')}\n`;
}

export function diagnosis(histories: ReadonlyMap<string, SpikeHistory>, threshold: number): string {
  if (histories.size === 0) {
    return threshold === 0
      ? 'The latency monitor is off. CONFIG SET latency-monitor-threshold <milliseconds> turns it on.\n'
      : `Nothing has taken ${threshold} ms or longer.\n`;
  }
  const paragraphs = [...histories].map(([event, { spikes, worst }]) => {
    const average = Math.round(spikes.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / spikes.length);
    const facts = `${event}: ${spikes.length} latency spikes, ${average} ms on average. The worst ever took ${worst} ms.`;
    return `${facts}\n${ADVICE[event] ?? ''}`.trimEnd();
  });
  return `${paragraphs.join('\n\n')}\n`;
}

function age(seconds: number): string {
  const [unit, size] = AGE_UNITS.find(([, size]) => seconds >= size) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
