/** Worker threads, for `thread: true`. A browser has none, so only that option's code imports this file. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type MessagePort, Worker } from 'node:worker_threads';

export { MessageChannel, type MessagePort, receiveMessageOnPort, type Worker } from 'node:worker_threads';

/** In the built library, this code is in dist/chunks, and the worker's program in dist. */
export function workerProgram(): string {
  const path = typeof __dirname === 'string' ? join(__dirname, '../thread.cjs') : '';
  if (existsSync(path)) return path;
  throw new Error("thread: true runs a file of resplica's package, so the package must not be bundled");
}

/** The worker gets none of Node's flags: one such as `--import` would run the test's set-up there again. */
export function startWorker(program: string, workerData: unknown, transferList: MessagePort[]): Worker {
  return new Worker(program, { workerData, transferList, execArgv: [], env: { ...process.env, NODE_OPTIONS: '' } });
}
