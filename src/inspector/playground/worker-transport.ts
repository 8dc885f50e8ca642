import type { Response, Transport } from '../transport.ts';
import type { Answer, Question } from './messages.ts';

/** Starts the worker from its source text. An error that it does not catch ends it, as one would end a process. */
export function workerTransport(source: string): Transport {
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
  const waiting = new Map<number, { resolve(response: Response): void; reject(error: Error): void }>();
  let lastId = 0;
  let failure: Error | undefined;

  worker.addEventListener('message', ({ data: { id, response } }: MessageEvent<Answer>) => {
    waiting.get(id)?.resolve(response);
    waiting.delete(id);
  });
  worker.addEventListener('error', ({ message }) => {
    worker.terminate();
    failure = new Error(`The server has crashed (${message ?? 'it could not start'}).`);
    for (const { reject } of waiting.values()) reject(failure);
    waiting.clear();
  });

  return (request) =>
    new Promise((resolve, reject) => {
      if (failure !== undefined) throw failure;
      waiting.set(++lastId, { resolve, reject });
      worker.postMessage({ id: lastId, request } satisfies Question);
    });
}
