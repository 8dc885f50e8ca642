/**
 * Windows refuses to rename or replace a file that another program has open, and virus scanners, indexers and sync tools
 * open every new file for a moment. So such a refusal is waited out. Other systems never refuse for that reason.
 */
import { closeSync, openSync, renameSync } from '../platform/fs.ts';
import { IS_WINDOWS } from '../platform/host.ts';
import { setTimeout, sleepBlocking, stopwatch } from '../platform/real-time.ts';
import { codeOf, messageOf } from './errors.ts';

/** libuv's names for a sharing violation and for "access denied". */
const REFUSALS = ['EBUSY', 'EPERM', 'EACCES'];
const RETRY_MS = 20;
const BLOCKING_PATIENCE_MS = 2000;
const BACKGROUND_PATIENCE_MS = 5000;

/** A refusal that outlasted the wait. */
export class FileHeld extends Error {
  readonly code = 'ETIMEDOUT';

  constructor(refusal: unknown) {
    super(`${messageOf(refusal)}. Another program has the file open, or it is read-only.`);
  }
}

/** Repeats the work while it is refused. Nothing else runs meanwhile. */
export function whenReleased(work: () => void): void {
  const deadline = stopwatch() + BLOCKING_PATIENCE_MS;
  while (!succeeds(work, deadline)) sleepBlocking(RETRY_MS);
}

export async function whenReleasedInBackground(work: () => void): Promise<void> {
  const deadline = stopwatch() + BACKGROUND_PATIENCE_MS;
  while (!succeeds(work, deadline)) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
}

export function renameWhenReleased(source: string, target: string): void {
  whenReleased(() => renameSync(source, target));
}

/** Whether another program keeps the file from being read. That says nothing about what is in it. */
export function isHeldExclusively(path: string): boolean {
  try {
    closeSync(openSync(path, 'r'));
    return false;
  } catch (error) {
    return codeOf(error) === 'EBUSY';
  }
}

function succeeds(work: () => void, deadline: number): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (!IS_WINDOWS || !REFUSALS.includes(codeOf(error) ?? '')) throw error;
    if (stopwatch() > deadline) throw new FileHeld(error);
    return false;
  }
}
