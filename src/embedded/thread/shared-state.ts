/**
 * The memory that a test's thread shares with its server's.
 *
 * A synchronous control posts its request, and sleeps on the CALL word until the server has posted the answer.
 *
 * A clock that follows the test's cannot call the test's `Date.now`. So the test's thread publishes its time here, and
 * the server has it do so afresh before each command. A thread that is blocked cannot, and its time stands still.
 */

const CALL = 0;
/** Counts the times that were published. */
const EDITION = 1;
const IDLE = 0;
const WAITING = 1;
const WORDS = 2;

/** After this long without an answer, the test's thread counts as blocked. */
const PATIENCE_MS = 200;

export class SharedState {
  private readonly words: Int32Array;
  private readonly time: BigInt64Array;
  /** The edition after which the server last asked in vain. It does not wait again until there is a newer one. */
  private unanswered: number | undefined = undefined;

  constructor(readonly memory = new SharedArrayBuffer(16)) {
    this.words = new Int32Array(memory, 0, WORDS);
    this.time = new BigInt64Array(memory, this.words.byteLength, 1);
  }

  beginCall(): void {
    Atomics.store(this.words, CALL, WAITING);
  }

  /** False if the time ran out. The wake-up of the call before may come late, so the word is looked at again. */
  awaitAnswer(milliseconds: number): boolean {
    while (Atomics.load(this.words, CALL) === WAITING) {
      if (Atomics.wait(this.words, CALL, WAITING, milliseconds) === 'timed-out') return false;
    }
    return true;
  }

  endCall(): void {
    Atomics.store(this.words, CALL, IDLE);
    Atomics.notify(this.words, CALL);
  }

  publishTime(time: number): void {
    Atomics.store(this.time, 0, BigInt(time));
    Atomics.add(this.words, EDITION, 1);
    Atomics.notify(this.words, EDITION);
  }

  readTime(): number {
    return Number(Atomics.load(this.time, 0));
  }

  /** A thread that waits in a control published its time as it began to. */
  refreshTime(ask: () => void): void {
    const edition = Atomics.load(this.words, EDITION);
    if (edition === this.unanswered || Atomics.load(this.words, CALL) === WAITING) return;
    ask();
    if (Atomics.wait(this.words, EDITION, edition, PATIENCE_MS) === 'timed-out') this.unanswered = edition;
  }
}
