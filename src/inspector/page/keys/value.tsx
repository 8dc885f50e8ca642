/** The selected key: its heading, its sections a page at a time, and the forms that add to it. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ValuePage } from '../../api.ts';
import { useAnswer, useShared, type Words } from '../context.ts';
import { CommandForm, ConfirmButton, Failure } from '../parts.tsx';
import { Draft } from './draft.tsx';
import { EDITORS } from './editors.ts';
import { KeyHeading, MissingKey } from './heading.tsx';
import { SectionView, type Subject } from './sections.tsx';

export function ValueView({ name }: { name: string }): VNode {
  const { ask, db, edit, select } = useShared();
  /** Those of the pages before this one, and its own. */
  const [cursors, setCursors] = useState<readonly string[]>(['']);
  const [unfolded, setUnfolded] = useState<ReadonlyMap<string, number | null>>(new Map());
  const [failure, setFailure] = useState<string>();
  const [editing, setEditing] = useState<'name' | 'expiry'>();
  const query = { db, key: name, cursor: cursors[cursors.length - 1], unfolded: [...unfolded] };
  const { data: page, error } = useAnswer<ValuePage | null>(JSON.stringify(query), () => ask('value', query));
  if (page === undefined) return <Failure text={error} />;
  if (page === null) return <MissingKey name={name} />;

  const apply = async (...commands: Words[]): Promise<boolean> => {
    const { text, isError } = await edit(...commands);
    setFailure(isError ? text : undefined);
    return !isError;
  };
  const { summary, size, sections, next } = page;
  const editor = EDITORS[page.form];
  const subject: Subject = {
    name,
    editor,
    apply,
    unfold: (path, from) => setUnfolded(new Map(unfolded).set(path, from)),
  };
  return (
    <>
      <KeyHeading summary={summary} facts={[size]}>
        <button type="button" class="quiet" onClick={() => setEditing('name')}>
          Rename
        </button>
        <button type="button" class="quiet" onClick={() => setEditing('expiry')}>
          Set expiry
        </button>
        <ConfirmButton label="Delete" onConfirm={async () => (await apply(['UNLINK', name])) && select(undefined)} />
      </KeyHeading>
      {editing === 'name' && (
        <Draft
          label="New name"
          bytes={name}
          words={(renamed) => ['RENAMENX', name, renamed]}
          refusal="That key exists already."
          onClose={(renamed) => (renamed === undefined ? setEditing(undefined) : select(renamed))}
        />
      )}
      {editing === 'expiry' && (
        <Draft
          label="Seconds to live, or nothing for ever"
          bytes=""
          words={(seconds) => (seconds.trim() === '' ? ['PERSIST', name] : ['EXPIRE', name, seconds.trim()])}
          onClose={() => setEditing(undefined)}
        />
      )}
      <Failure text={failure} />
      <div class="scroll sections" key={query.cursor}>
        {sections.map((section) => (
          <section key={`${section.kind} ${section.title}`}>
            {section.title && <h3>{section.title}</h3>}
            <SectionView section={section} subject={subject} />
          </section>
        ))}
      </div>
      <footer class="forms">
        {editor?.forms.map((form) => (
          <CommandForm key={form.action} {...form} words={(values) => form.words(name, values)} />
        ))}
        {(cursors.length > 1 || next !== undefined) && (
          <div class="inline end">
            <button type="button" disabled={cursors.length === 1} onClick={() => setCursors(cursors.slice(0, -1))}>
              Previous
            </button>
            <span class="muted">page {cursors.length}</span>
            <button
              type="button"
              disabled={next === undefined || next === query.cursor}
              onClick={() => setCursors([...cursors, next as string])}
            >
              Next
            </button>
          </div>
        )}
      </footer>
    </>
  );
}
