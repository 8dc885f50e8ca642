/** Reads RESP2 and RESP3 as they arrive, and keeps each value's type for printing. redis-parser has no RESP3. */

/** The texts are byte strings. A map's items are its keys and values in turn. */
export type Answer =
  | { readonly type: (typeof SCALARS)[keyof typeof SCALARS]; readonly text: string }
  | { readonly type: (typeof AGGREGATES)[keyof typeof AGGREGATES]; readonly items: Answer[] }
  | null;

const SCALARS = {
  '+': 'status',
  '-': 'error',
  ':': 'integer',
  ',': 'double',
  '#': 'boolean',
  '(': 'big number',
  $: 'bulk',
  '!': 'error',
  '=': 'verbatim',
} as const;
const AGGREGATES = { '*': 'array', '~': 'set', '>': 'push', '%': 'map', '|': 'attributes' } as const;
const WITH_LENGTH = '$!=';
const FORMAT_PREFIX = 'txt:';
/** Printing is recursive. */
const MAX_DEPTH = 1024;

export class AnswerReader {
  private chunks: Buffer[] = [];
  private heldBytes = 0;
  /** A long string is joined once, when all of it is there. */
  private neededBytes = 0;
  /** The aggregates that are still being filled, outermost first. */
  private readonly open: { readonly answer: Extract<Answer, { items: unknown }>; readonly length: number }[] = [];

  constructor(private readonly deliver: (answer: Answer) => void) {}

  /** Throws if the bytes are not RESP. */
  feed(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.heldBytes += chunk.length;
    if (this.heldBytes < this.neededBytes) return;
    const bytes = Buffer.concat(this.chunks);
    let start = 0;
    let end = this.readAt(bytes, start);
    while (end <= bytes.length) {
      start = end;
      end = this.readAt(bytes, start);
    }
    this.chunks = [bytes.subarray(start)];
    this.heldBytes = bytes.length - start;
    this.neededBytes = end - start;
  }

  /** Gives where the element ends. If that is past the bytes, it was not read. */
  private readAt(bytes: Buffer, start: number): number {
    const lineEnd = bytes.indexOf('\r\n', start);
    if (lineEnd === -1) return bytes.length + 1;
    const marker = String.fromCharCode(bytes[start]);
    const line = bytes.toString('latin1', start + 1, lineEnd);
    const scalar = SCALARS[marker as keyof typeof SCALARS];
    const aggregate = AGGREGATES[marker as keyof typeof AGGREGATES];
    let end = lineEnd + 2;
    if (marker === '_' || (line === '-1' && (marker === '$' || marker === '*'))) {
      this.add(null);
    } else if (aggregate !== undefined) {
      if (this.open.length === MAX_DEPTH) throw new Error('the reply is nested too deeply');
      const length = lengthIn(line) * (aggregate === 'map' || aggregate === 'attributes' ? 2 : 1);
      if (length === 0) this.add({ type: aggregate, items: [] });
      else this.open.push({ answer: { type: aggregate, items: [] }, length });
    } else if (WITH_LENGTH.includes(marker)) {
      const textStart = end + (scalar === 'verbatim' ? FORMAT_PREFIX.length : 0);
      end += lengthIn(line) + 2;
      if (end <= bytes.length) this.add({ type: scalar, text: bytes.toString('latin1', textStart, end - 2) });
    } else if (scalar !== undefined) {
      this.add({ type: scalar, text: line });
    } else {
      throw new Error(`protocol error, got ${JSON.stringify(marker)} as reply type byte`);
    }
    return end;
  }

  private add(answer: Answer): void {
    if (answer?.type === 'attributes') return;
    const parent = this.open.at(-1);
    if (parent === undefined) {
      this.deliver(answer);
    } else if (parent.answer.items.push(answer) === parent.length) {
      this.open.pop();
      this.add(parent.answer);
    }
  }
}

function lengthIn(line: string): number {
  if (!/^\d{1,15}$/.test(line)) throw new Error('protocol error, got a bad length');
  return Number(line);
}

export function textOf(answer: Answer | undefined): string {
  return answer && 'text' in answer ? answer.text : '';
}

/** Undefined if the answer is no aggregate. */
export function itemsOf(answer: Answer | undefined): Answer[] | undefined {
  return answer && 'items' in answer ? answer.items : undefined;
}

export function isError(answer: Answer): boolean {
  return answer?.type === 'error';
}
