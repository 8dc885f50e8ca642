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
let channel: InstanceType<typeof MessageChannel> | undefined;

/** A message to ourselves. A timer would be held back by 4 ms when nested, and by a second in a hidden tab. */
export function setImmediate(callback: () => void): void {
  channel ??= openChannel();
  immediates.push(callback);
  channel.port2.postMessage(undefined);
}

function openChannel(): InstanceType<typeof MessageChannel> {
  const opened = new MessageChannel();
  opened.port1.addEventListener('message', () => immediates.shift()?.());
  opened.port1.start();
  return opened;
}
