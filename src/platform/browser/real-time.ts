/** As in Node, each of these is taken once, as the package loads, so that a test's fake timers do not stop the server. */
import type { Timer } from '../real-time.ts';

const { setTimeout: start, clearTimeout: cancel } = globalThis;

export const wallClock: () => number = Date.now;
export const stopwatch: () => number = performance.now.bind(performance);

/** A page may not call `Atomics.wait`. */
export function sleepBlocking(milliseconds: number): void {
  const end = stopwatch() + milliseconds;
  while (stopwatch() < end);
}

class Timeout implements Timer {
  private id: ReturnType<typeof start> | undefined = undefined;

  constructor(
    private readonly callback: () => void,
    private readonly milliseconds: number,
  ) {}

  refresh(): this {
    this.close();
    this.id = start(this.callback, this.milliseconds);
    return this;
  }

  /** No timer keeps a page open. */
  unref(): this {
    return this;
  }

  close(): void {
    cancel(this.id);
  }
}

export function setTimeout(callback: () => void, milliseconds: number): Timer {
  return new Timeout(callback, milliseconds).refresh();
}

export function clearTimeout(timer: Timer | undefined): void {
  timer?.close();
}

const immediates: (() => void)[] = [];
const { port1: receiver, port2: sender } = new MessageChannel();

/** A message to ourselves. A timer would be held back by 4 ms when nested, and by a second in a hidden tab. */
export function setImmediate(callback: () => void): void {
  receiver.addEventListener('message', runImmediate);
  receiver.start();
  immediates.push(callback);
  sender.postMessage(undefined);
}

function runImmediate(): void {
  // Where a page's code runs under Node, as in its unit tests, a listener would keep the process alive.
  if (immediates.length === 1) receiver.removeEventListener('message', runImmediate);
  immediates.shift()?.();
}
