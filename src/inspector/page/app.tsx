import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Outcome } from '../api.ts';
import { piecesOf, toBytes } from './bytes.ts';
import type { Ask } from './client.ts';
import { ConsoleView } from './console.tsx';
import { type Shared, SharedContext, type Words } from './context.ts';
import { ControlsView } from './controls.tsx';
import { useFeed } from './feed.ts';
import { count } from './format.ts';
import { InsideView } from './inside/view.tsx';
import { Browser } from './keys/browser.tsx';
import { NewKey } from './keys/new-key.tsx';
import { ValueView } from './keys/value.tsx';
import { Login } from './login.tsx';
import type { PageActions, PageOptions, View } from './options.ts';
import { Empty } from './parts.tsx';
import { TrafficView } from './traffic.tsx';
import { useTranscript } from './transcript.ts';

const VIEWS: readonly View[] = ['keys', 'inside', 'traffic', 'console', 'controls'];
const REMEDY = 'Trying again. If it was started anew, open the new URL that it printed.';

interface Place {
  readonly view: View;
  readonly db: number;
  readonly key: string | undefined;
}

export function App({ ask, panel, remedy = REMEDY }: { ask: Ask } & Omit<PageOptions, 'transport'>): VNode {
  const [place, go] = usePlace();
  const [edits, setEdits] = useState(0);
  const [isAdding, setAdding] = useState(false);
  const { db, key } = place;
  const transcript = useTranscript(ask, db, (selected) => {
    setEdits((old) => old + 1);
    if (selected !== undefined) go({ db: selected, key: undefined });
  });
  const { report, needsLogin, failure, log, samples } = useFeed(ask, transcript.receive);
  const views = VIEWS.filter((each) => each !== 'controls' || report?.controls !== undefined);
  const view = views.includes(place.view) ? place.view : 'keys';
  useShortcuts(views, (chosen) => go({ view: chosen }));

  const banner = failure !== undefined && (
    <p class="banner" role="alert">
      <b>Disconnected.</b> {failure} {remedy}
    </p>
  );
  if (report === undefined) return <div class="app">{banner || (needsLogin && <Login ask={ask} />)}</div>;

  const edit = (...commands: Words[]): Promise<Outcome> =>
    ask('edit', { db, commands })
      .catch(({ message }) => ({ text: message, isError: true, db }))
      .finally(() => setEdits((old) => old + 1));
  const select = (chosen: string | undefined): void => {
    setAdding(false);
    go({ key: chosen });
  };
  const add = (): void => {
    setAdding(true);
    go({ view: 'keys' });
  };
  const shared: Shared = { ask, report, db, edits, edit, select };
  const actions: PageActions = {
    async run(line) {
      const { text, isError } = await transcript.run(line);
      const pieces = piecesOf(text.replaceAll('\r\n', '\n'), true);
      return { text: pieces.map((piece) => piece.text).join(''), isError };
    },
    show(shown, name) {
      go({ view: shown });
      if (name !== undefined) select(toBytes(name));
    },
  };
  const detail = (): VNode => {
    if (view === 'inside') return <InsideView name={key} transcript={transcript} />;
    if (isAdding) return <NewKey onCancel={() => setAdding(false)} />;
    if (key !== undefined) return <ValueView key={`${db} ${key}`} name={key} />;
    return <Empty title="No key is selected">Choose one on the left, to see and edit what it holds.</Empty>;
  };
  return (
    <SharedContext.Provider value={shared}>
      <div class={banner ? 'app disconnected' : 'app'}>
        <header class="top">
          <h1>resplica</h1>
          <nav aria-label="Views">
            {views.map((each, i) => (
              <button
                type="button"
                aria-current={each === view}
                title={`Press ${i + 1}`}
                onClick={() => go({ view: each })}
              >
                {each[0].toUpperCase() + each.slice(1)}
              </button>
            ))}
          </nav>
          <span class="muted end server">
            {report.port > 0 && `port ${report.port}`}
            {report.user !== 'default' && `, as ${report.user}`}
          </span>
          <select
            aria-label="Database"
            value={db}
            onChange={(event) => go({ db: Number(event.currentTarget.value), key: undefined })}
          >
            {[...new Map([[db, 0], ...report.databases])]
              .sort(([a], [b]) => a - b)
              .map(([id, size]) => (
                <option key={id} value={id}>
                  db{id}
                  {size > 0 && ` · ${count(size)} ${size === 1 ? 'key' : 'keys'}`}
                </option>
              ))}
          </select>
        </header>
        {banner}
        <div class="body">
          <Browser selected={key} isShown={view === 'keys' || view === 'inside'} onAdd={add}>
            {detail()}
          </Browser>
          {view === 'traffic' && <TrafficView log={log} samples={samples} />}
          {view === 'console' && <ConsoleView transcript={transcript} />}
          {view === 'controls' && report.controls && <ControlsView {...report.controls} />}
          {panel && <aside class="panel">{panel(actions)}</aside>}
        </div>
      </div>
    </SharedContext.Provider>
  );
}

/** It is kept in the URL's fragment, so that a reload comes back to it. */
function usePlace(): [Place, (change: Partial<Place>) => void] {
  const [place, setPlace] = useState((): Place => {
    const fields = new URLSearchParams(location.hash.slice(1));
    const view = VIEWS.find((each) => each === fields.get('view')) ?? 'keys';
    return { view, db: Number(fields.get('db')) || 0, key: fields.get('key') ?? undefined };
  });
  useEffect(() => {
    const { view, db, key } = place;
    history.replaceState(
      null,
      '',
      `#${new URLSearchParams({ view, db: String(db), ...(key !== undefined && { key }) })}`,
    );
  }, [place]);
  return [place, (change) => setPlace((old) => ({ ...old, ...change }))];
}

/** Outside a field, a digit chooses a view and `/` goes to the filter. Escape leaves a field. */
function useShortcuts(views: readonly View[], choose: (view: View) => void): void {
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const { key, ctrlKey, metaKey, altKey, defaultPrevented } = event;
      const target = event.target as HTMLElement;
      const view = views[Number(key) - 1];
      if (ctrlKey || metaKey || altKey || defaultPrevented) return;
      if (target.matches('input, textarea, select')) {
        if (key === 'Escape') target.blur();
      } else if (view !== undefined || key === '/') {
        event.preventDefault();
        if (view !== undefined) choose(view);
        else document.querySelector<HTMLElement>('[type=search]')?.focus();
      }
    };
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, [views.length]);
}
