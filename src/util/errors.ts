/** Helpers for inspecting caught errors, and for ignoring those that do not matter. */
import { ReplyError } from './reply-error.ts';

/** What a failed system call throws. */
export type SystemError = Error & { code?: string };

export function messageOf(error: unknown): string {
  return error instanceof ReplyError ? error.text : (error as Error).message;
}

/** The system's name for the failure, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as SystemError).code;
}

/** The result of the work, or undefined if it threw. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** For the callback of work whose failure changes nothing, such as closing a file that is done with. */
export function ignore(): void {}
