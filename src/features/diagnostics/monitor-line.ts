/** A line of MONITOR. Quoting makes a word up to four times as long, which no string could hold, so it is done in bytes. */
import { oneLine, type Reply } from '../../protocol/reply.ts';
import { Slice, widen } from '../../util/bytes/slice.ts';
import { quote } from '../../util/bytes/split-words.ts';

const BYTES_AT_ONCE = 4096;
const LONGEST_ESCAPE = '\\xff'.length;
const OPEN_WORD = Slice.from(' "');
const CLOSE_WORD = Slice.from('"');
const END_LINE = Slice.from('\r\n');

export class LineWriter {
  /** How each byte is spelled between quotes. */
  private readonly spellings = Array.from({ length: 256 }, (_, byte) => quote(String.fromCharCode(byte)).slice(1, -1));
  private readonly scratch = widen(Buffer.allocUnsafe(BYTES_AT_ONCE * LONGEST_ESCAPE));

  write(reply: Reply, heading: string, words: readonly Slice[]): void {
    reply.raw(Slice.from(`+${oneLine(heading)}`));
    for (const word of words) {
      reply.raw(OPEN_WORD);
      for (let from = 0; from < word.length; from += BYTES_AT_ONCE) {
        reply.raw(this.escaped(word.sub(from, Math.min(from + BYTES_AT_ONCE, word.length))));
      }
      reply.raw(CLOSE_WORD);
    }
    reply.raw(END_LINE);
  }

  /** The result lasts until the next call. */
  private escaped(bytes: Slice): Slice {
    const { spellings, scratch } = this;
    let length = 0;
    for (let i = 0; i < bytes.length; i++) {
      const spelling = spellings[bytes.at(i)];
      for (let j = 0; j < spelling.length; j++) scratch[length++] = spelling.charCodeAt(j);
    }
    return new Slice(scratch, 0, length);
  }
}
