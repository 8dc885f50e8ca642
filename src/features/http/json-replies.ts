/** Rewrites RESP2 replies as JSON, with no values in between, so a 64-bit integer keeps its digits. */
import { parseInt64At } from '../../util/numbers/int64.ts';

const CR = 0x0d;
const ARRAY = 0x2a;
const STATUS = 0x2b;
const ERROR = 0x2d;
const INTEGER = 0x3a;

const ERROR_OPENING = '{"error":';

export function isFailure(outcome: string): boolean {
  return outcome.startsWith(ERROR_OPENING);
}

/** The bytes must hold whole replies. */
export class JsonReplies {
  private at = 0;
  /** The latest line: its type, and where its text is. */
  private type = 0;
  private start = 0;
  private end = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly isBase64: boolean,
  ) {}

  get isDone(): boolean {
    return this.at >= this.bytes.length;
  }

  /** The next reply, as `{"result":...}` or `{"error":...}`. Errors and a plain OK are never in base64. */
  outcome(): string {
    this.readLine();
    if (this.type === ERROR) return `${ERROR_OPENING}${this.text(this.start, this.end)}}`;
    if (this.type === STATUS && this.line() === 'OK') return '{"result":"OK"}';
    return `{"result":${this.value()}}`;
  }

  /** EXEC's reply: an outcome for each command, or one for the whole if it did not run. */
  outcomes(): string {
    if (this.bytes[this.at] !== ARRAY) return this.outcome();
    this.readLine();
    return `[${Array.from({ length: this.length() }, () => this.outcome()).join()}]`;
  }

  /** What the latest line begins. It does not recurse, since a script's reply may be nested deeper than the stack. */
  private value(): string {
    let json = '';
    /** For each array that is open, how many elements are still to end. */
    const remaining: number[] = [];
    for (;;) {
      const count = this.type === ARRAY ? this.length() : 0;
      if (count > 0) {
        json += '[';
        remaining.push(count);
      } else {
        json += this.scalar();
        while (remaining.length > 0 && --remaining[remaining.length - 1] === 0) {
          json += ']';
          remaining.pop();
        }
        if (remaining.length === 0) return json;
        json += ',';
      }
      this.readLine();
    }
  }

  private scalar(): string {
    const { type, at } = this;
    if (type === INTEGER) return this.line();
    if (type === STATUS || type === ERROR) return this.string(this.start, this.end);
    const length = this.length();
    if (length < 0) return 'null';
    if (type === ARRAY) return '[]';
    this.at += length + 2;
    return this.string(at, at + length);
  }

  private readLine(): void {
    const { bytes, at } = this;
    let end = at + 1;
    while (end < bytes.length && bytes[end] !== CR) end++;
    this.type = bytes[at];
    this.start = at + 1;
    this.end = end;
    this.at = end + 2;
  }

  private line(): string {
    return this.bytes.toString('latin1', this.start, this.end);
  }

  private length(): number {
    return parseInt64At(this.bytes, this.start, this.end) as number;
  }

  private string(start: number, end: number): string {
    return this.isBase64 ? `"${this.bytes.toString('base64', start, end)}"` : this.text(start, end);
  }

  private text(start: number, end: number): string {
    return JSON.stringify(this.bytes.toString('utf8', start, end));
  }
}
