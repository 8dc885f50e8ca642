/** What the page types or edits goes through a client like any other, and meets every guard and observer. */
import type { Client, Transport } from '../../engine/client.ts';
import type { Engine } from '../../engine/engine.ts';
import { type Answer, AnswerReader, isError, itemsOf } from '../../protocol/answers.ts';
import { format } from '../../protocol/format-answer.ts';
import type { Reply } from '../../protocol/reply.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { messageOf } from '../../util/errors.ts';
import type { Outcome } from '../api.ts';
import { previewReply } from '../preview.ts';
import { counted } from './text.ts';
import type { Viewer } from './viewer.ts';

/** The page is served on loopback only, so its clients are local ones. */
const PAGE_ADDRESS = '127.0.0.1:0';
const MAX_PRINTED_BYTES = 256 * 1024;
const PREVIEW_BYTES = 4096;
/** An escaped byte beyond ASCII. An escaped backslash matches too, so that it is not taken for the start of one. */
const HIGH_ESCAPE = /\\(?:\\|x([89a-f][\da-f]))/g;
/** Of the messages that wait for the next poll. */
const MAX_MESSAGE_BYTES = 256 * 1024;

export class Connection implements Transport {
  readonly address = PAGE_ADDRESS;
  readonly localAddress = PAGE_ADDRESS;
  readonly pendingOutput = 0;
  readonly engine: Engine;
  readonly client: Client;
  private unsent: readonly Slice[] | undefined = undefined;
  private waiting: { readonly words: readonly string[]; readonly resolve: (outcome: Outcome) => void } | undefined;
  private messages: string[] = [];
  private messageBytes = 0;

  constructor({ engine, user }: Viewer) {
    this.engine = engine;
    this.client = engine.connect('network', this);
    Object.assign(this.client, { name: 'inspector', user: user.name, isAuthenticated: true });
  }

  get pendingInput(): number {
    return this.unsent === undefined ? 0 : 1;
  }

  get isOpen(): boolean {
    return this.client.state === 'open';
  }

  send(words: readonly string[]): Promise<Outcome> {
    if (this.waiting !== undefined) throw new Error('The last command has not been answered yet.');
    return new Promise((resolve) => {
      this.waiting = { words, resolve };
      this.unsent = words.map(Slice.from);
      if (this.isOpen) this.engine.serve(this.client);
      else this.close();
    });
  }

  takeMessages(): string[] {
    const { messages } = this;
    if (this.messageBytes > MAX_MESSAGE_BYTES) messages.push('(more messages came than the console keeps)');
    this.messages = [];
    this.messageBytes = 0;
    return messages;
  }

  hangUp(): void {
    this.engine.closeClient(this.client);
  }

  nextRequest(): readonly Slice[] | undefined {
    const { unsent } = this;
    this.unsent = undefined;
    return unsent;
  }

  flush(reply: Reply): void {
    const bytes = reply.take();
    if (this.waiting !== undefined) {
      this.answer(printed(bytes, this.waiting.words));
    } else {
      this.messageBytes += bytes.length;
      if (this.messageBytes <= MAX_MESSAGE_BYTES) this.messages.push(printed(bytes, []).text);
    }
    reply.release();
  }

  close(): void {
    this.answer({ text: '(error) The connection was closed.', isError: true });
  }

  private answer(outcome: Omit<Outcome, 'db'>): void {
    this.waiting?.resolve({ ...outcome, db: this.client.db.id });
    this.waiting = undefined;
  }
}

/** The page shows UTF-8 as text, and escapes the other bytes again. */
function unescaped(whole: string, digits: string | undefined): string {
  return digits === undefined ? whole : String.fromCharCode(Number.parseInt(digits, 16));
}

/** There are several answers in a flush if a command subscribes to several channels. */
function printed(bytes: Buffer, words: readonly string[]): Omit<Outcome, 'db'> {
  if (bytes.length > MAX_PRINTED_BYTES) {
    const start = previewReply(bytes.toString('latin1', 0, PREVIEW_BYTES));
    return { text: `${start}\n(the start of a reply of ${counted(bytes.length, 'byte')})`, isError: false };
  }
  const answers: Answer[] = [];
  try {
    new AnswerReader((answer) => answers.push(answer)).feed(bytes);
  } catch (error) {
    return { text: `(error) ${messageOf(error)}`, isError: true };
  }
  const text = answers.map((answer) => format(answer, 'labelled', words)).join('');
  return {
    text: text.trimEnd().replace(HIGH_ESCAPE, unescaped),
    isError: answers.some((each) => isError(each) || itemsOf(each)?.some(isError)),
  };
}
