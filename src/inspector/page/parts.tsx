/** Small parts that several views use. */
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { KeySummary, Outcome, Text } from '../api.ts';
import { piecesOf, toBytes } from './bytes.ts';
import { useShared, type Words } from './context.ts';
import { size, timeLeft } from './format.ts';

/** The short name and the hue of each type, by what TYPE calls it. */
export const TYPES: Readonly<Record<string, readonly [string, number]>> = {
  string: ['string', 150],
  hash: ['hash', 255],
  list: ['list', 75],
  set: ['set', 305],
  zset: ['zset', 10],
  stream: ['stream', 210],
  'ReJSON-RL': ['json', 50],
  'TSDB-TYPE': ['series', 180],
  vectorset: ['vectors', 280],
  array: ['array', 110],
  'MBbloom--': ['bloom', 335],
  MBbloomCF: ['cuckoo', 335],
  'CMSk-TYPE': ['cms', 335],
  'TopK-TYPE': ['top-k', 335],
  'TDIS-TYPE': ['t-digest', 335],
  trietype0: ['suggest', 230],
};

/** Users' bytes reach the document only here and in inputs, and only as text nodes. */
export function Bytes({ of, keepsLines = false }: { of: Text; keepsLines?: boolean }): VNode {
  const pieces = piecesOf(typeof of === 'string' ? of : of.start, keepsLines);
  return (
    <bdi class="bytes" dir="ltr">
      {pieces.map(({ text, isEscape }) => (isEscape ? <span class="escape">{text}</span> : text))}
      {typeof of !== 'string' && <span class="muted">… {size(of.length)}</span>}
    </bdi>
  );
}

export function Badge({ type }: { type: string }): VNode {
  const [name, hue] = TYPES[type] ?? [type, 250];
  return (
    <span class="badge" style={{ '--hue': hue }}>
      {name}
    </span>
  );
}

export function TimeLeft({ deadline }: Pick<KeySummary, 'deadline'>): VNode | null {
  const { now } = useShared().report;
  return deadline === null ? null : <span class="ttl">{timeLeft(deadline - now)}</span>;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Failure({ text }: { text: string | undefined }): VNode | null {
  return text === undefined ? null : (
    <p class="failure" role="alert">
      {text.replace(/^\(error\) /, '')}
    </p>
  );
}

/** Takes the focus when it appears. */
export function useFocus<T extends HTMLElement>(isWanted = true): { current: T | null } {
  const element = useRef<T>(null);
  useEffect(() => void (isWanted && element.current?.focus()), []);
  return element;
}

/** Asks once more, in place, before it acts. */
export function ConfirmButton({ label, onConfirm }: { label: string; onConfirm(): void }): VNode {
  const [isAsking, setAsking] = useState(false);
  const press = (): void => {
    setAsking(!isAsking);
    if (isAsking) onConfirm();
  };
  return (
    <button type="button" class={isAsking ? 'danger' : 'quiet'} onClick={press} onBlur={() => setAsking(false)}>
      {isAsking ? `Really ${label.toLowerCase()}?` : label}
    </button>
  );
}

export interface FormSpec {
  readonly action: string;
  /** A name that ends in `?` may be left empty. */
  readonly fields: readonly string[];
  /** Whether the reply is what the user is after. */
  readonly isQuestion?: boolean;
}

interface FormProps extends FormSpec {
  /** Takes the fields as byte strings. */
  words(values: Words): Words;
  onDone?(values: Words): void;
  readonly children?: ComponentChildren;
}

/** A few fields that make one command. */
export function CommandForm({ action, fields, isQuestion, words, onDone, children }: FormProps): VNode {
  const { edit } = useShared();
  const [outcome, setOutcome] = useState<Outcome>();
  const submit = async (form: HTMLFormElement): Promise<void> => {
    const values = new FormData(form).getAll('word').map((value) => toBytes(String(value)));
    const result = await edit(words(values));
    setOutcome(result);
    if (result.isError || isQuestion) return;
    for (const input of form.querySelectorAll('input')) input.value = '';
    onDone?.(values);
  };
  return (
    <form class="inline" aria-label={action} onSubmit={submitting(submit)}>
      {children}
      {fields.map((field) => {
        const name = field.replace('?', '');
        return (
          <input
            key={field}
            name="word"
            aria-label={name}
            placeholder={name}
            required={name === field}
            {...PLAIN_INPUT}
          />
        );
      })}
      <button type="submit">{action}</button>
      {outcome?.isError ? <Failure text={outcome.text} /> : isQuestion && outcome && <output>{outcome.text}</output>}
    </form>
  );
}

export const PLAIN_INPUT = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

export function submitting(submit: (form: HTMLFormElement) => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    submit(event.currentTarget as HTMLFormElement);
  };
}
