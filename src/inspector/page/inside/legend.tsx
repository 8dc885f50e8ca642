import type { VNode } from 'preact';

/** What each colour means, by its class. */
export function Legend({ of }: { of: Readonly<Record<string, string>> }): VNode {
  return (
    <p class="legend">
      {Object.entries(of).map(([kind, meaning]) => (
        <span>
          <i class={kind} /> {meaning}
        </span>
      ))}
    </p>
  );
}
