/**
 * The checksum that ends an RDB file and a DUMP payload: CRC-64 with Jones's polynomial, bits reflected.
 *
 * A bigint for each byte would be far too slow, so the sum is kept as two 32-bit halves. It takes in eight bytes at a
 * step (slicing-by-8): table `k` says what a byte contributes when `k` more bytes follow it.
 */
import { Slice, type WideBytes, widen } from '../util/bytes/slice.ts';

export const CHECKSUM_BYTES = 8;

const POLYNOMIAL_HIGH = 0x95ac9329 | 0;
const POLYNOMIAL_LOW = 0xac4bc9b5 | 0;
/** Each table holds 256 sums, the low half and then the high. */
const TABLE_WORDS = 512;

/** Filled on first use, so a server that never saves does not pay for it. As a constant, it needs no bounds checks. */
const TABLES = new Int32Array(8 * TABLE_WORDS);

function fillTables(): void {
  for (let byte = 0; byte < 256; byte++) {
    let low = byte;
    let high = 0;
    for (let at = byte * 2; at < TABLES.length; at += TABLE_WORDS) {
      for (let bit = 0; bit < 8; bit++) {
        const carry = -(low & 1);
        low = ((low >>> 1) | (high << 31)) ^ (POLYNOMIAL_LOW & carry);
        high = (high >>> 1) ^ (POLYNOMIAL_HIGH & carry);
      }
      TABLES[at] = low;
      TABLES[at + 1] = high;
    }
  }
}

/** What four bytes contribute to one half of the sum, by the four tables that start at `at`. */
function shareOf(word: number, at: number): number {
  return (
    TABLES[at + 3 * TABLE_WORDS + ((word & 0xff) << 1)] ^
    TABLES[at + 2 * TABLE_WORDS + ((word >>> 7) & 0x1fe)] ^
    TABLES[at + TABLE_WORDS + ((word >>> 15) & 0x1fe)] ^
    TABLES[at + ((word >>> 23) & 0x1fe)]
  );
}

export class Crc64 {
  private low = 0;
  private high = 0;

  add(bytes: Buffer, start = 0, end: number = bytes.length): this {
    if (TABLES[2] === 0) fillTables();
    const view = widen(bytes).wide;
    let { low, high } = this;
    let at = start;
    for (; at + 8 <= end; at += 8) {
      const first = low ^ view.getInt32(at, true);
      const second = high ^ view.getInt32(at + 4, true);
      low = shareOf(first, 4 * TABLE_WORDS) ^ shareOf(second, 0);
      high = shareOf(first, 4 * TABLE_WORDS + 1) ^ shareOf(second, 1);
    }
    for (; at < end; at++) {
      const index = ((low ^ bytes[at]) & 0xff) * 2;
      low = ((low >>> 8) | (high << 24)) ^ TABLES[index];
      high = (high >>> 8) ^ TABLES[index + 1];
    }
    this.low = low;
    this.high = high;
    return this;
  }

  /** The sum so far, as it is stored. */
  digest(): Buffer {
    const bytes = Slice.allocate(CHECKSUM_BYTES);
    this.writeTo(bytes.buffer, bytes.start);
    return bytes.view();
  }

  writeTo({ wide }: WideBytes, at: number): void {
    wide.setInt32(at, this.low, true);
    wide.setInt32(at + 4, this.high, true);
  }

  isAt({ wide }: WideBytes, at: number): boolean {
    return wide.getInt32(at, true) === this.low && wide.getInt32(at + 4, true) === this.high;
  }
}
