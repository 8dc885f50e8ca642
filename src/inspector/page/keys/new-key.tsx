import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { toBytes } from '../bytes.ts';
import { useShared } from '../context.ts';
import { Failure, PLAIN_INPUT, submitting, useFocus } from '../parts.tsx';
import { EDITORS } from './editors.ts';

export function NewKey({ onCancel }: { onCancel(): void }): VNode {
  const { ask, db, edit, select } = useShared();
  const [type, setType] = useState('string');
  const [failure, setFailure] = useState<string>();
  const name = useFocus<HTMLInputElement>();
  const { fields, words } = EDITORS[type].create ?? EDITORS[type].forms[0];
  const create = async (form: HTMLFormElement): Promise<void> => {
    const [key, ...values] = new FormData(form).getAll('word').map((value) => toBytes(String(value)));
    if ((await ask('value', { db, key, cursor: '', unfolded: [] })) !== null)
      throw new Error('That key exists already.');
    const { text, isError } = await edit(words(key, values));
    if (isError) throw new Error(text);
    select(key);
  };
  return (
    <form
      class="card login"
      aria-label="New key"
      onSubmit={submitting((form) => create(form).catch(({ message }) => setFailure(message)))}
    >
      <h2>New key</h2>
      <label>
        Name <input name="word" required ref={name} {...PLAIN_INPUT} />
      </label>
      <label>
        Type
        <select value={type} onChange={(event) => setType(event.currentTarget.value)}>
          {Object.entries(EDITORS).map(([value, editor]) => (
            <option value={value}>{editor.name}</option>
          ))}
        </select>
      </label>
      {fields.map((field) => (
        <label key={field}>
          {field.replace('?', '')} <input name="word" required={!field.endsWith('?')} {...PLAIN_INPUT} />
        </label>
      ))}
      <Failure text={failure} />
      <div class="inline">
        <button type="submit" class="primary">
          Create
        </button>
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </form>
  );
}
