/** The console's state, which outlives its view: the same prompt stands under the pictures. */
import { useRef, useState } from 'preact/hooks';
import type { Outcome } from '../api.ts';
import { toBytes } from './bytes.ts';
import type { Ask } from './client.ts';

const KEPT_ENTRIES = 300;

export interface Entry {
  readonly id: number;
  /** A message has no line. */
  readonly line?: string;
  readonly outcome?: Omit<Outcome, 'db'>;
}

export interface Transcript {
  readonly entries: readonly Entry[];
  /** The lines typed, oldest first. They may hold passwords, so they are never stored. */
  readonly history: readonly string[];
  /** Lines take turns, as on any connection. It never rejects. */
  run(line: string): Promise<Omit<Outcome, 'db'>>;
  receive(messages: readonly string[]): void;
  clear(): void;
}

export function useTranscript(ask: Ask, db: number, onAnswer: (db: number | undefined) => void): Transcript {
  const [entries, setEntries] = useState<readonly Entry[]>([]);
  const state = useRef({ db, turn: Promise.resolve() as Promise<unknown>, lastId: 0, history: [] as string[] }).current;
  state.db = db;
  const add = (...added: Omit<Entry, 'id'>[]): void => {
    const numbered = added.map((entry) => ({ ...entry, id: ++state.lastId }));
    setEntries((old) => [...old, ...numbered].slice(-KEPT_ENTRIES));
  };
  const send = async (line: string): Promise<Omit<Outcome, 'db'>> => {
    const sentTo = state.db;
    try {
      const outcome = await ask('run', { db: sentTo, line: toBytes(line) });
      if (outcome.db !== sentTo) state.db = outcome.db;
      onAnswer(outcome.db === sentTo ? undefined : outcome.db);
      return outcome;
    } catch (error) {
      return { text: toBytes(`(error) ${(error as Error).message}`), isError: true };
    }
  };
  return {
    entries,
    history: state.history,
    async run(line) {
      add({ line });
      const id = state.lastId;
      if (state.history.at(-1) !== line) state.history.push(line);
      const sending = state.turn.then(() => send(line));
      state.turn = sending;
      const outcome = await sending;
      setEntries((old) => old.map((entry) => (entry.id === id ? { ...entry, outcome } : entry)));
      return outcome;
    },
    receive: (messages) => add(...messages.map((text) => ({ outcome: { text, isError: false } }))),
    clear: () => setEntries([]),
  };
}
