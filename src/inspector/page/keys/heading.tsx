import type { ComponentChildren, VNode } from 'preact';
import type { KeySummary } from '../../api.ts';
import { size } from '../format.ts';
import { Badge, Bytes, Empty, TimeLeft } from '../parts.tsx';

export function KeyHeading(props: {
  summary: KeySummary;
  facts: readonly string[];
  children?: ComponentChildren;
}): VNode {
  const { key, type, bytes, deadline } = props.summary;
  return (
    <header class="heading">
      <div class="title">
        <Badge type={type} />
        <h2>{key === '' ? <i class="muted">(empty)</i> : <Bytes of={key} />}</h2>
        {props.children}
      </div>
      <p class="summary">
        {[...props.facts, `${size(bytes)} in memory`].map((fact) => (
          <span>{fact}</span>
        ))}
        <span>
          {deadline === null ? 'never expires' : 'expires in '}
          <TimeLeft deadline={deadline} />
        </span>
      </p>
    </header>
  );
}

export function MissingKey({ name }: { name: string }): VNode {
  return (
    <Empty title="There is no such key">
      <Bytes of={name} /> has expired, was deleted, or is yet to be made.
    </Empty>
  );
}
