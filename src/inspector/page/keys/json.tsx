import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { JSON_CHILDREN, type JsonRow } from '../../api.ts';
import { count } from '../format.ts';
import { Bytes, ConfirmButton } from '../parts.tsx';
import { Draft } from './draft.tsx';
import type { Subject } from './sections.tsx';

export function JsonTree({ rows, subject }: { rows: readonly JsonRow[]; subject: Subject }): VNode {
  const [editing, setEditing] = useState<string>();
  const { name: key, apply, unfold } = subject;
  const rowOf = (row: JsonRow): VNode => {
    const { path, name, kind, text, depth, from, length, isEditable } = row;
    const isContainer = kind === 'object' || kind === 'array';
    const isEditing = editing === path && typeof text === 'string';
    return (
      <li key={path} style={{ '--depth': depth }}>
        {isContainer ? (
          <button
            type="button"
            class="fold"
            aria-expanded={from !== null}
            onClick={() => unfold(path, from === null ? 0 : null)}
          >
            <Bytes of={name} />{' '}
            <span class="muted">{kind === 'array' ? `[${count(length)}]` : `{${count(length)}}`}</span>
          </button>
        ) : (
          <span class="member">
            <Bytes of={name} />
          </span>
        )}
        {isEditing && (
          <Draft
            label="JSON"
            bytes={text}
            words={(json) => ['JSON.SET', key, path, json]}
            onClose={() => setEditing(undefined)}
          />
        )}
        {!isContainer && !isEditing && (
          <span class={`cell is-${kind}`}>
            <Bytes of={text} />
          </span>
        )}
        {from !== null && length > JSON_CHILDREN && (
          <Pager from={from} length={length} turn={(to) => unfold(path, to)} />
        )}
        {isEditable && !isEditing && (
          <span class="actions end">
            {!isContainer && typeof text === 'string' && (
              <button type="button" class="quiet" onClick={() => setEditing(path)}>
                Edit
              </button>
            )}
            {depth > 0 && <ConfirmButton label="Remove" onConfirm={() => apply(['JSON.DEL', key, path])} />}
          </span>
        )}
      </li>
    );
  };
  return <ul class="json">{rows.map(rowOf)}</ul>;
}

function Pager({ from, length, turn }: { from: number; length: number; turn(from: number): void }): VNode {
  const to = Math.min(from + JSON_CHILDREN, length);
  return (
    <span class="muted">
      <button
        type="button"
        class="quiet"
        aria-label="Earlier"
        disabled={from === 0}
        onClick={() => turn(from - JSON_CHILDREN)}
      >
        ‹
      </button>
      {count(from)} to {count(to - 1)}
      <button type="button" class="quiet" aria-label="Later" disabled={to === length} onClick={() => turn(to)}>
        ›
      </button>
    </span>
  );
}
