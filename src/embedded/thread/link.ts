/** The test's end of the line to a server in a worker thread. */
import { copyError, copyPlain } from '../../features/controls/copy-plain.ts';
import { FOLLOW_EVERY_MS } from '../../features/controls/follower.ts';
import { MessageChannel, receiveMessageOnPort, startWorker, type Worker } from '../../platform/threads.ts';
import { clearTimeout, setTimeout, type Timer } from '../../util/clock.ts';
import { messageOf } from '../../util/errors.ts';
import { Signal } from '../../util/signal.ts';
import type { Notice, Outcome, Request, Wiring } from './messages.ts';
import { SharedState } from './shared-state.ts';
import type { Operations } from './worker.ts';

/** A thread that waits for an answer cannot hear that the worker has died, so it must give up some time. */
const LONGEST_WAIT_MS = 60_000;

type Operation = keyof Operations;
type Result<Name extends Operation> = Awaited<ReturnType<Operations[Name]>>;

export class ThreadLink {
  readonly eventCame = new Signal<Extract<Notice, { kind: 'event' }>>();
  /** Why there will be no more answers. */
  endedBy: string | undefined = undefined;
  private readonly shared = new SharedState();
  private readonly channel = new MessageChannel();
  private readonly syncChannel = new MessageChannel();
  private readonly worker: Worker;
  private readonly pending = new Map<number, (outcome: Outcome) => void>();
  private nextId = 0;
  private isServing = true;
  private holdsWhileServing = true;
  private testTime: (() => number) | undefined = undefined;
  private publisher: Timer | undefined = undefined;

  constructor(program: string) {
    const { channel, syncChannel, shared } = this;
    const wiring: Wiring = { port: channel.port2, syncPort: syncChannel.port2, memory: shared.memory };
    this.worker = startWorker(program, wiring, [wiring.port, wiring.syncPort]);
    this.worker.on('error', (error) => this.end(`The server's thread has failed: ${messageOf(error)}`));
    channel.port1.on('message', (notice) => this.receive(notice));
  }

  /** From now on, only a call that is under way keeps the process alive. */
  unref(): void {
    this.holdsWhileServing = false;
    this.holdProcess(this.pending.size > 0);
  }

  /** Blocks this thread until the server has done it. */
  callSync<Name extends Operation>(operation: Name, ...args: Parameters<Operations[Name]>): Result<Name> {
    this.shared.beginCall();
    try {
      this.post({ operation, args });
    } catch (error) {
      this.shared.endCall();
      throw error;
    }
    if (!this.shared.awaitAnswer(LONGEST_WAIT_MS)) {
      void this.close(`The server's thread did not answer within ${LONGEST_WAIT_MS / 1000} seconds`);
      throw new Error(this.endedBy);
    }
    return unwrap(receiveMessageOnPort(this.syncChannel.port1)?.message) as Result<Name>;
  }

  async call<Name extends Operation>(operation: Name, ...args: Parameters<Operations[Name]>): Promise<Result<Name>> {
    const id = this.nextId++;
    this.post({ operation, args, id });
    this.holdProcess(true);
    return unwrap(await new Promise((resolve) => this.pending.set(id, resolve))) as Result<Name>;
  }

  /** Takes in the notices that have come, without waiting for the event loop. */
  drain(): void {
    while (this.endedBy === undefined) {
      const next = receiveMessageOnPort(this.channel.port1);
      if (next === undefined) return;
      this.receive(next.message);
    }
  }

  /** From now on, the server can read this time. */
  shareTime(now: () => number): void {
    this.testTime = now;
    clearTimeout(this.publisher);
    if (this.endedBy !== undefined) return;
    this.publishTime();
    this.publisher = setTimeout(() => this.shareTime(now), FOLLOW_EVERY_MS).unref();
  }

  async close(cause = 'The server is closed'): Promise<void> {
    this.end(cause);
    await this.worker.terminate();
  }

  private post(request: Request): void {
    if (this.endedBy !== undefined) throw new Error(this.endedBy);
    this.publishTime();
    try {
      this.channel.port1.postMessage(request);
    } catch (error) {
      throw new TypeError(`The server's thread takes only plain values: ${messageOf(error)}`);
    }
  }

  private receive(notice: Notice): void {
    if (notice.kind === 'outcome') {
      this.pending.get(notice.id)?.(notice.outcome);
      this.pending.delete(notice.id);
    } else if (notice.kind === 'event') {
      this.eventCame.emit(notice);
    } else if (notice.kind === 'time wanted') {
      this.publishTime();
    } else {
      this.isServing = notice.isServing;
    }
    this.holdProcess((this.isServing && this.holdsWhileServing) || this.pending.size > 0);
  }

  /** As one in the test's thread, a server that was shut down does not keep the process alive. */
  private holdProcess(isHeld: boolean): void {
    if (this.endedBy !== undefined) return;
    for (const handle of [this.worker, this.channel.port1]) handle[isHeld ? 'ref' : 'unref']();
  }

  private publishTime(): void {
    if (this.testTime !== undefined) this.shared.publishTime(this.testTime());
  }

  private end(cause: string): void {
    this.endedBy ??= cause;
    clearTimeout(this.publisher);
    for (const settle of this.pending.values()) settle({ error: { name: 'Error', message: cause } });
    this.pending.clear();
    for (const { port1 } of [this.channel, this.syncChannel]) port1.close();
  }
}

function unwrap(outcome: Outcome): unknown {
  if ('error' in outcome) throw copyError(outcome.error);
  return copyPlain(outcome.value);
}
