import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Point, SeenCommand } from '../api.ts';
import { previewReply } from '../preview.ts';
import { toBytes } from './bytes.ts';
import { Plot } from './chart.tsx';
import { useShared } from './context.ts';
import { type Feed, KEPT_SAMPLES, type Logged, type Sample } from './feed.ts';
import { compact, count, duration, size, timeOfDay } from './format.ts';
import { Bytes, Empty, PLAIN_INPUT } from './parts.tsx';

const SHOWN_ROWS = 200;

export function TrafficView({ log, samples }: Pick<Feed, 'log' | 'samples'>): VNode {
  const { traffic, counters } = useShared().report;
  const [filter, setFilter] = useState('');
  const [paused, setPaused] = useState<Feed['log']>();
  const [clearedTo, setClearedTo] = useState(0);
  const source = paused ?? log;
  const rows = useMemo(() => {
    const wanted = toBytes(filter).toLowerCase();
    const fits = (each: Logged): boolean => wanted === '' || ('words' in each && lineOf(each).includes(wanted));
    const shown = source.filter((each) => each.id > clearedTo && fits(each)).slice(-SHOWN_ROWS);
    return shown.reverse().map((each) => <LogRow key={each.id} {...each} />);
  }, [source, filter, clearedTo]);
  return (
    <main class="traffic">
      {counters && <Gauges samples={samples} />}
      <div class="toolbar">
        <input
          type="search"
          aria-label="Filter commands"
          placeholder="Filter by command, key, client or reply"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          {...PLAIN_INPUT}
        />
        <button type="button" class={paused && 'primary'} onClick={() => setPaused(paused ? undefined : log)}>
          {paused ? 'Resume' : 'Pause'}
        </button>
        <button type="button" onClick={() => setClearedTo(source.at(-1)?.id ?? 0)}>
          Clear
        </button>
      </div>
      <div class="scroll">
        {traffic === undefined ? (
          <Empty title="This user cannot watch the traffic">It takes the right to run MONITOR.</Empty>
        ) : rows.length === 0 ? (
          <Empty title={filter === '' ? 'Waiting for commands' : 'No command fits the filter'}>
            {filter === '' && 'What any client sends shows here, the newest first.'}
          </Empty>
        ) : (
          <table class="log">
            <thead>
              <tr>
                {['Time (UTC)', 'Client', 'Command', 'Reply', 'Duration'].map((name) => (
                  <th>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>{rows}</tbody>
          </table>
        )}
      </div>
    </main>
  );
}

function lineOf({ client, words, reply }: SeenCommand): string {
  return [client, ...words.map((word) => (typeof word === 'string' ? word : word.start)), reply]
    .join(' ')
    .toLowerCase();
}

function LogRow(logged: Logged): VNode {
  if ('skipped' in logged) {
    return (
      <tr class="skipped">
        <td colSpan={5}>{count(logged.skipped)} more came too fast to list</td>
      </tr>
    );
  }
  const { time, client, db, words, wordCount, reply, microseconds, isNested } = logged;
  return (
    <tr>
      <td class="muted">{timeOfDay(time)}</td>
      <td class="muted">
        <Bytes of={client} />
        {db > 0 && ` db${db}`}
      </td>
      <td class="words">
        {isNested && <span class="muted">↳</span>}
        {words.map((word, i) => (
          <span class={i === 0 ? 'name' : 'word'}>
            <Bytes of={typeof word === 'string' && /^$| /.test(word) ? `"${word}"` : word} />{' '}
          </span>
        ))}
        {wordCount > words.length && <span class="muted">and {count(wordCount - words.length)} more</span>}
      </td>
      <td class={reply.startsWith('-') ? 'error' : undefined}>
        <Bytes of={previewReply(reply)} />
      </td>
      <td class="muted">{microseconds === null ? '–' : duration(microseconds)}</td>
    </tr>
  );
}

function Gauges({ samples }: { samples: readonly Sample[] }): VNode {
  const series = (value: (now: Sample, before: Sample) => number): Point[] =>
    samples
      .map((sample, i): Point => [i - samples.length + 1, value(sample, samples[i - 1] ?? sample)])
      .filter(([, y]) => y >= 0);
  const hitRate = (now: Sample, before: Sample): number =>
    (100 * (now.hits - before.hits)) / (now.hits - before.hits + now.misses - before.misses);
  const rate = (now: Sample, before: Sample): number =>
    (1000 * (now.commands - before.commands)) / (now.at - before.at);
  return (
    <div class="gauges">
      <Gauge title="Operations per second" points={series(rate)} show={(y) => compact(Math.round(y))} />
      <Gauge title="Memory" points={series(({ memory }) => memory)} show={size} />
      <Gauge title="Hit rate" points={series(hitRate)} show={(y) => `${Math.round(y)}%`} top={100} />
    </div>
  );
}

function Gauge(props: { title: string; points: Point[]; show(y: number): string; top?: number }): VNode {
  const { title, points, show, top = Math.max(1, ...points.map(([, y]) => y)) * 1.15 } = props;
  const last = points.at(-1);
  return (
    <section class="gauge" aria-label={title}>
      <h3>{title}</h3>
      <b>{last === undefined ? '–' : show(last[1])}</b>
      <Plot label="The last minute" points={points} xs={[1 - KEPT_SAMPLES, 0]} ys={[0, top]} />
    </section>
  );
}
