/** The test controls. Each is a RESPLICA command, so the page can do no more than its user could by hand. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ControlState } from '../api.ts';
import { toBytes } from './bytes.ts';
import { useShared, type Words } from './context.ts';
import { count, instant } from './format.ts';
import { CommandForm, ConfirmButton, Failure, submitting } from './parts.tsx';

const JUMPS = { '1 second': 1000, '1 minute': 60_000, '1 hour': 3_600_000, '1 day': 86_400_000 };
/** Each kind's name here, and the option that only it has. */
const FAULTS: Readonly<Record<string, { name: string; option?: readonly [string, string] }>> = {
  fail: { name: 'Fail', option: ['ERROR', 'Error?'] },
  delay: { name: 'Delay', option: ['MS', 'Milliseconds'] },
  dropReply: { name: 'Drop the reply' },
  disconnect: { name: 'Disconnect' },
};

export function ControlsView({ isFrozen, faults, snapshots }: ControlState): VNode {
  const { edit, report } = useShared();
  const [failure, setFailure] = useState<string>();
  const [kind, setKind] = useState('fail');
  const control = async (...words: string[]): Promise<void> => {
    const { text, isError } = await edit(['RESPLICA', ...words]);
    setFailure(isError ? text : undefined);
  };
  const options = [
    ['COMMAND', 'Command?'],
    ['KEY', 'Key pattern?'],
    ['TIMES', 'Times?'],
    FAULTS[kind].option ?? [],
  ].filter(({ length }) => length > 0);
  const fault = (values: Words): Words => [
    ...['RESPLICA', 'FAULT', kind],
    ...values.flatMap((value, i) => (value === '' ? [] : [options[i][0], value])),
  ];
  const setTime = (form: HTMLFormElement): unknown =>
    control('CLOCK', 'SET', String(Date.parse(`${new FormData(form).get('time')}Z`)));
  return (
    <main class="controls scroll">
      <Failure text={failure} />
      <section class="card" aria-label="Clock">
        <h2>Clock</h2>
        <p>Keys expire, and blocked commands time out, by the server’s clock.</p>
        <p class="clock">
          <time>{instant(report.now).slice(0, -'.000'.length)}</time> UTC{isFrozen && ', frozen'}
        </p>
        <div class="inline">
          <button
            type="button"
            class={isFrozen ? 'primary' : ''}
            onClick={() => control('CLOCK', isFrozen ? 'RESUME' : 'FREEZE')}
          >
            {isFrozen ? 'Resume' : 'Freeze'}
          </button>
          {Object.entries(JUMPS).map(([name, milliseconds]) => (
            <button type="button" onClick={() => control('CLOCK', 'ADVANCE', String(milliseconds))}>
              + {name}
            </button>
          ))}
          <form class="inline end" onSubmit={submitting(setTime)}>
            <input type="datetime-local" name="time" aria-label="Time in UTC" required />
            <button type="submit">Set</button>
          </form>
        </div>
      </section>
      <section class="card" aria-label="Faults">
        <h2>Faults</h2>
        <p>A fault hits the commands that fit it, from every client. Leave a field empty for any.</p>
        {faults.length > 0 && (
          <ul>
            {faults.map(({ kind, options, hits }) => (
              <li>
                <b>{FAULTS[kind].name}</b> <code>{options || 'every command'}</code>
                <span class="muted end">
                  {count(hits)} {hits === 1 ? 'hit' : 'hits'}
                </span>
              </li>
            ))}
          </ul>
        )}
        <div class="inline">
          <CommandForm action="Add fault" fields={options.map(([, field]) => field)} words={fault}>
            <select aria-label="Kind of fault" value={kind} onChange={(event) => setKind(event.currentTarget.value)}>
              {Object.entries(FAULTS).map(([value, { name }]) => (
                <option value={value}>{name}</option>
              ))}
            </select>
          </CommandForm>
          <button type="button" disabled={faults.length === 0} onClick={() => control('FAULT', 'CLEAR')}>
            Clear all
          </button>
        </div>
      </section>
      <section class="card" aria-label="Snapshots">
        <h2>Snapshots</h2>
        <p>A snapshot is a copy of all the data, in memory. Restoring one replaces every database.</p>
        {snapshots.length > 0 && (
          <ul>
            {snapshots.map((name) => (
              <li key={name}>
                <code>{name}</code>
                <span class="end">
                  <ConfirmButton label="Restore" onConfirm={() => control('RESTORE', toBytes(name))} />
                </span>
              </li>
            ))}
          </ul>
        )}
        <CommandForm action="Take snapshot" fields={['Name']} words={([name]) => ['RESPLICA', 'SNAPSHOT', name]} />
      </section>
    </main>
  );
}
