import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { fromDraft, toDraft } from '../bytes.ts';
import { useShared, type Words } from '../context.ts';
import { Failure, PLAIN_INPUT, submitting, useFocus } from '../parts.tsx';

interface DraftProps {
  readonly label: string;
  readonly bytes: string;
  readonly hasLines?: boolean;
  words(bytes: string): Words;
  /** For a command that refuses with a 0. */
  readonly refusal?: string;
  /** With the new bytes, if they were saved. */
  onClose(saved?: string): void;
}

/** Edits bytes in place. Enter saves them, or Ctrl-Enter where there are lines, and Escape gives up. */
export function Draft({ label, bytes, hasLines = false, words, refusal, onClose }: DraftProps): VNode {
  const { edit } = useShared();
  const [{ text, hasEscapes }, setDraft] = useState(() => toDraft(bytes, hasLines));
  const [failure, setFailure] = useState<string>();
  const field = useFocus<HTMLTextAreaElement>();
  const save = async (): Promise<void> => {
    const edited = fromDraft(text, hasEscapes);
    const outcome = await edit(words(edited));
    if (outcome.isError) setFailure(outcome.text);
    else if (refusal !== undefined && outcome.text === '(integer) 0') setFailure(refusal);
    else onClose(edited);
  };
  const press = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') onClose();
    if (event.key !== 'Enter' || event.isComposing || (hasLines && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    void save();
  };
  return (
    <form class={hasLines ? 'inline draft lines' : 'inline draft'} onSubmit={submitting(save)}>
      <textarea
        ref={field}
        aria-label={label}
        placeholder={label}
        rows={hasLines ? 12 : 1}
        value={text}
        onInput={(event) => setDraft({ text: event.currentTarget.value, hasEscapes })}
        onKeyDown={press}
        {...PLAIN_INPUT}
      />
      <button type="submit" class="primary">
        Save
      </button>
      <button type="button" onClick={() => onClose()}>
        Cancel
      </button>
      {hasEscapes && <p class="hint">Here \xNN is a byte, and \\ is a backslash.</p>}
      <Failure text={failure} />
    </form>
  );
}
