import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Outcome, Report } from '../api.ts';
import { type Ask, sleep, Unreachable } from './client.ts';

export type Words = readonly string[];

/** What every view shares. */
export interface Shared {
  readonly ask: Ask;
  readonly report: Report;
  readonly db: number;
  /** Grows with each command that this page sends, so that the views catch up at once. */
  readonly edits: number;
  /** Never rejects. */
  edit(...commands: Words[]): Promise<Outcome>;
  select(key: string | undefined): void;
}

export const SharedContext = createContext(undefined as unknown as Shared);

export function useShared(): Shared {
  return useContext(SharedContext);
}

const MIN_REST_MS = 200;
/** A view rests this many times as long as it kept the server busy. */
const REST_RATIO = 30;

export interface Live<T> {
  /** What `identity` was when the data was asked for. Older data stays until the new has come. */
  readonly identity?: string;
  readonly data?: T;
  readonly error?: string;
}

/**
 * Keeps data up to date: `load` runs when `identity` changes, and again whenever the server's data has. It hands
 * over what it finds, for as long as `show` says that it is wanted, and gives the milliseconds that this cost the server.
 */
export function useLive<T>(identity: string, load: (show: (data: T) => boolean) => Promise<number>): Live<T> {
  const { report, edits } = useShared();
  const [live, setLive] = useState<Live<T>>({});
  const latest = useRef({ load, version: report.version });
  latest.current = { load, version: report.version };
  useEffect(() => {
    let isWanted = true;
    const show = (data: T): boolean => {
      if (isWanted) setLive({ identity, data });
      return isWanted;
    };
    const follow = async (): Promise<void> => {
      while (isWanted) {
        let version: string | undefined = latest.current.version;
        const cost = await latest.current.load(show).catch((error: Error) => {
          if (isWanted && !(error instanceof Unreachable)) setLive({ identity, error: error.message });
          version = undefined;
          return MIN_REST_MS / 10;
        });
        await sleep(Math.max(MIN_REST_MS, cost * REST_RATIO));
        while (isWanted && (version === latest.current.version || document.hidden)) await sleep(MIN_REST_MS / 4);
      }
    };
    void follow();
    return () => {
      isWanted = false;
    };
  }, [identity, edits]);
  return live;
}

/** For what one bounded request gives. */
export function useAnswer<T>(identity: string, request: () => Promise<T>): Live<T> {
  return useLive(identity, async (show) => {
    show(await request());
    return 0;
  });
}
