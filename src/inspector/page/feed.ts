/** Polls the backend, and keeps the recent past: the commands, and one sample of the counters for each second. */
import { useEffect, useState } from 'preact/hooks';
import type { Counters, Report, SeenCommand } from '../api.ts';
import { type Ask, sleep } from './client.ts';

const POLL_MS = 250;
const RETRY_MS = 1000;
const KEPT_COMMANDS = 5000;
const SAMPLE_MS = 1000;
export const KEPT_SAMPLES = 61;

export type Logged = { readonly id: number } & (SeenCommand | { readonly skipped: number });
export type Sample = Counters & { readonly at: number };

export interface Feed {
  /** The last one, which stays while the server is away. */
  readonly report: Report | undefined;
  readonly needsLogin: boolean;
  readonly failure: string | undefined;
  readonly log: readonly Logged[];
  readonly samples: readonly Sample[];
}

const BLANK: Feed = { report: undefined, needsLogin: false, failure: undefined, log: [], samples: [] };

export function useFeed(ask: Ask, onMessages: (messages: readonly string[]) => void): Feed {
  const [feed, setFeed] = useState(BLANK);
  useEffect(() => {
    let isOpen = true;
    const follow = async (): Promise<void> => {
      while (isOpen) {
        try {
          const status = await ask('poll', {});
          setFeed((old) => (status.needsLogin ? { ...BLANK, needsLogin: true } : extended(old, status)));
          if (!status.needsLogin && status.messages.length > 0) onMessages(status.messages);
          await sleep(POLL_MS);
        } catch (error) {
          setFeed((old) => ({ ...old, failure: (error as Error).message }));
          await sleep(RETRY_MS);
        }
      }
    };
    void follow();
    return () => {
      isOpen = false;
    };
  }, [ask]);
  return feed;
}

function extended({ log, samples }: Feed, report: Report): Feed {
  const { counters, traffic: { commands, skipped } = { commands: [], skipped: 0 } } = report;
  const firstId = (log.at(-1)?.id ?? 0) + 1;
  const added = [...commands, ...(skipped > 0 ? [{ skipped }] : [])].map((each, i) => ({ ...each, id: firstId + i }));
  const at = performance.now();
  const isDue = counters !== undefined && at - (samples.at(-1)?.at ?? -Infinity) >= SAMPLE_MS;
  return {
    ...BLANK,
    report,
    log: added.length === 0 ? log : [...log, ...added].slice(-KEPT_COMMANDS),
    samples: isDue ? [...samples, { ...counters, at }].slice(-KEPT_SAMPLES) : samples,
  };
}
