/** What passes between a test's thread and its server's. */
import type { EventName, ServerEvents } from '../../features/controls/events.ts';
import type { MessagePort } from '../../platform/threads.ts';

export interface Wiring {
  /** Carries every request, so they keep their order, and brings back the notices. */
  readonly port: MessagePort;
  /** Brings back only the outcomes of synchronous requests. */
  readonly syncPort: MessagePort;
  readonly memory: SharedArrayBuffer;
}

export interface Request {
  readonly operation: string;
  readonly args: readonly unknown[];
  /** A synchronous request has none. */
  readonly id?: number;
}

/** An Error would lose its name and its `code` on the way, so it travels as a plain object. */
export type Outcome = { readonly value: unknown } | { readonly error: Pick<Error, 'name' | 'message'> };

export type Notice =
  | { readonly kind: 'outcome'; readonly id: number; readonly outcome: Outcome }
  | { readonly kind: 'event'; readonly name: EventName; readonly event: ServerEvents[EventName] }
  | { readonly kind: 'time wanted' }
  | { readonly kind: 'state'; readonly isServing: boolean };
