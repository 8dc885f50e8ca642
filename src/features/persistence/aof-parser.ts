/**
 * Reads the commands of an AOF. They look like a client's requests, but a file is held to a stricter standard: there
 * are no inline commands, every CR LF is checked, and a fault has an offset. A line that starts with `#` is an
 * annotation.
 */

import { Slice, type WideBytes, widen } from '../../util/bytes/slice.ts';
import { attempt } from '../../util/errors.ts';
import { Damage } from './damage.ts';

const CR = 0x0d;
const LF = 0x0a;
const ANNOTATION = 0x23;
const BULK = 0x24;
const ARRAY = 0x2a;
const ZERO = 0x30;
const MAX_NUMBER = 2 ** 31 - 1;
/** A command's last arguments may look like commands themselves, so more than one candidate is tried. */
const TAIL_CANDIDATES = 16;

export class AofParser {
  /** Where the next record starts. */
  position = 0;
  /** After `next` has run out of input: how far it needed to read. */
  wanted = 0;
  private at = 0;
  private readonly bytes: WideBytes;

  constructor(
    bytes: Buffer,
    /** Where the bytes stand in their file. */
    private readonly offset: number,
  ) {
    this.bytes = widen(bytes);
  }

  /** The next command; no words for an annotation; undefined if it is not all here. */
  next(): Slice[] | undefined {
    const { bytes } = this;
    this.at = this.position;
    if (bytes[this.at] === ANNOTATION) return this.skipAnnotation();
    const count = this.header(ARRAY);
    if (count === undefined) return undefined;
    if (count === 0) this.fail('a command has no words');
    const argv: Slice[] = [];
    while (argv.length < count) {
      const length = this.header(BULK);
      if (length === undefined) return undefined;
      const start = this.at;
      this.at += length;
      if (!this.endLine()) return undefined;
      argv.push(new Slice(bytes, start, start + length));
    }
    this.position = this.at;
    return argv;
  }

  private skipAnnotation(): Slice[] | undefined {
    const end = this.bytes.indexOf(LF, this.at);
    if (end === -1) return undefined;
    this.position = end + 1;
    return [];
  }

  private header(type: number): number | undefined {
    const { bytes } = this;
    if (this.at === bytes.length) return undefined;
    if (bytes[this.at++] !== type) this.fail(`expected '${String.fromCharCode(type)}'`);
    const start = this.at;
    let value = 0;
    for (; bytes[this.at] >= ZERO && bytes[this.at] <= ZERO + 9; this.at++) value = value * 10 + bytes[this.at] - ZERO;
    if (value > MAX_NUMBER || (this.at === start && start < bytes.length)) this.fail('a length is not valid');
    return this.endLine() ? value : undefined;
  }

  private endLine(): boolean {
    const { bytes, at } = this;
    this.wanted = at + 2;
    if ((bytes[at] ?? CR) !== CR || (bytes[at + 1] ?? LF) !== LF) this.fail('expected the end of a line');
    this.at += 2;
    return this.at <= bytes.length;
  }

  private fail(cause: string): never {
    throw new Damage(`a record is malformed: ${cause}`, this.offset + this.position);
  }
}

/**
 * Whether an unfinished record seems to have whole ones after it. Then it was not cut short by a crash: one of its
 * lengths is damaged, and dropping it would drop all that follows too.
 */
export function hidesLaterRecords(tail: Buffer): boolean {
  let at = tail.length;
  for (let tries = 0; tries < TAIL_CANDIDATES && at > 0; tries++) {
    at = tail.lastIndexOf('\r\n*', at - 1);
    if (at === -1) return false;
    const parser = new AofParser(tail.subarray(at + 2), 0);
    if (attempt(() => parser.next()) !== undefined && at + 2 + parser.position === tail.length) return true;
  }
  return false;
}
