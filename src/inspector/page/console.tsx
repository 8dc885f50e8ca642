import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CommandHelp } from '../api.ts';
import { useShared } from './context.ts';
import { Bytes, Empty, PLAIN_INPUT, submitting, useFocus } from './parts.tsx';
import type { Entry, Transcript } from './transcript.ts';

const MAX_COMPLETIONS = 8;

export function ConsoleView({ transcript }: { transcript: Transcript }): VNode {
  const { entries } = transcript;
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => pane.current?.scrollTo(0, pane.current.scrollHeight), [entries]);
  return (
    <main class="console">
      <div class="scroll" role="log" ref={pane}>
        {entries.length === 0 && (
          <Empty title="Type a command">
            <kbd>Tab</kbd> completes its name, <kbd>↑</kbd> and <kbd>↓</kbd> go through the history, and <kbd>Ctrl</kbd>{' '}
            <kbd>L</kbd> clears the screen.
          </Empty>
        )}
        {entries.map((entry) => (
          <Exchange key={entry.id} {...entry} />
        ))}
      </div>
      <Prompt transcript={transcript} takesFocus />
    </main>
  );
}

export function Exchange({ line, outcome }: Entry): VNode {
  const { ask } = useShared();
  return (
    <div class="exchange">
      {line !== undefined && <pre class="line">{line}</pre>}
      {outcome === undefined ? (
        <p class="waiting">
          Waiting for the reply
          <button type="button" class="quiet" onClick={() => ask('hangUp', {}).catch(() => null)}>
            Disconnect
          </button>
        </p>
      ) : (
        <pre class={outcome.isError ? 'reply error' : 'reply'}>
          <Bytes of={outcome.text.replaceAll('\r\n', '\n')} keepsLines />
        </pre>
      )}
    </div>
  );
}

export function Prompt({ transcript, takesFocus = false }: { transcript: Transcript; takesFocus?: boolean }): VNode {
  const { ask, db } = useShared();
  const { history } = transcript;
  const input = useFocus<HTMLInputElement>(takesFocus);
  const [commands, setCommands] = useState<readonly CommandHelp[]>([]);
  const [line, setLine] = useState('');
  /** How far back in the history the line is, and what was being typed before. */
  const [recall, setRecall] = useState({ steps: 0, draft: '' });
  /** The highlighted completion, or -1 while the list is closed. */
  const [chosen, setChosen] = useState(-1);
  useEffect(() => void ask('commands', {}).then(setCommands, () => null), []);

  const typed = line.trimStart().replace(/\s+/g, ' ').toUpperCase();
  const fitting = chosen === -1 || typed === '' ? [] : commands.filter(({ name }) => name.startsWith(typed));
  const completions = fitting.sort((a, b) => a.name.length - b.name.length).slice(0, MAX_COMPLETIONS);
  const named = commands.filter(({ name }) => `${typed} `.startsWith(`${name} `));
  const help = completions[chosen] ?? named.sort((a, b) => b.name.length - a.name.length)[0];

  const type = (text: string): void => {
    setLine(text);
    setChosen(0);
    setRecall({ steps: 0, draft: text });
  };
  const step = (by: number): void => {
    if (completions.length > 0) {
      setChosen((chosen - by + completions.length) % completions.length);
      return;
    }
    const steps = Math.min(Math.max(recall.steps + by, 0), history.length);
    setRecall({ ...recall, steps });
    setLine(steps === 0 ? recall.draft : history[history.length - steps]);
    setChosen(-1);
  };
  const press = (event: KeyboardEvent): void => {
    const { key, ctrlKey, shiftKey } = event;
    if (key === 'Tab' && !shiftKey && completions.length > 0) type(`${help.name} `);
    else if (key === 'ArrowUp' || key === 'ArrowDown') step(key === 'ArrowUp' ? 1 : -1);
    else if (key === 'Escape' && completions.length > 0) setChosen(-1);
    else if (key === 'l' && ctrlKey) transcript.clear();
    else return;
    event.preventDefault();
  };
  const submit = (): void => {
    if (typed !== '') void transcript.run(line);
    type('');
  };
  return (
    <form class="prompt" onSubmit={submitting(submit)}>
      {completions.length > 0 && (
        <div class="completions" id="completions" role="listbox" aria-label="Completions">
          {completions.map(({ name, summary }, i) => (
            <button
              type="button"
              id={`completion-${i}`}
              role="option"
              tabIndex={-1}
              aria-selected={i === chosen}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => type(`${name} `)}
            >
              <b>{name}</b> {summary}
            </button>
          ))}
        </div>
      )}
      <label>
        <span>db{db} ›</span>
        <input
          ref={input}
          role="combobox"
          aria-label="Command"
          aria-controls="completions"
          aria-expanded={completions.length > 0}
          aria-activedescendant={completions.length > 0 ? `completion-${chosen}` : undefined}
          placeholder="Run a command"
          value={line}
          onInput={(event) => type(event.currentTarget.value)}
          onKeyDown={press}
          onBlur={() => setChosen(-1)}
          {...PLAIN_INPUT}
        />
      </label>
      <p class="syntax">
        <code>{help?.syntax}</code> {help?.summary}
      </p>
    </form>
  );
}
