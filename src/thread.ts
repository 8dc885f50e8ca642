/** The program of the worker thread behind `startServer({ thread: true })`. */
import { workerData } from 'node:worker_threads';
import { serveThread } from './embedded/thread/worker.ts';

serveThread(workerData);
