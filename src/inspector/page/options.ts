import type { ComponentChildren } from 'preact';
import type { Transport } from '../transport.ts';

export type View = 'keys' | 'inside' | 'traffic' | 'console' | 'controls';

/** What a side panel can do with the page. */
export interface PageActions {
  /** Runs a line as if it were typed in the console. It gives the reply as the console prints it. */
  run(line: string): Promise<{ readonly text: string; readonly isError: boolean }>;
  /** Goes to a view, and selects a key if one is given. */
  show(view: View, key?: string): void;
}

export interface PageOptions {
  readonly transport: Transport;
  /** What to tell the user to do when the server is gone. */
  readonly remedy?: string;
  /** Drawn to the right of every view, in a column of 320 pixels. */
  readonly panel?: (actions: PageActions) => ComponentChildren;
}
