import type { Slice } from '../bytes/slice.ts';
import type { Random } from '../random.ts';

const FINAL_ROUNDS = 3;

/**
 * The hash function of a server's dicts: HalfSipHash-1-3, by Aumasson and Bernstein, under a random key.
 * The secret key prevents hash flooding: crafted keys that all collide, and make each lookup O(n).
 */
export class Hasher {
  private readonly key0: number;
  private readonly key1: number;

  constructor(private readonly random: Random) {
    this.key0 = random.int32();
    this.key1 = random.int32();
  }

  /** A per-table salt, so that no two tables order their keys alike. */
  salt(): number {
    return this.random.int32();
  }

  hash(text: Slice): number {
    if (text.hashedBy !== this) {
      text.hashedBy = this;
      text.hash = this.compute(text);
    }
    return text.hash;
  }

  /** The rotations are written out. Until V8 has optimised this, some forty calls for each key would be most of its cost. */
  private compute({ buffer, start, end }: Slice): number {
    let v0 = this.key0;
    let v1 = this.key1;
    let v2 = this.key0 ^ 0x6c796765;
    let v3 = this.key1 ^ 0x74656462;
    const { wide } = buffer;
    // One round for each word, and one for the last bytes with the length.
    for (let at = start; at <= end; at += 4) {
      const word = at + 4 > end ? lastBytes(buffer, at, end) | ((end - start) << 24) : wide.getInt32(at, true);
      v3 ^= word;
      v0 = (v0 + v1) | 0;
      v1 = ((v1 << 5) | (v1 >>> 27)) ^ v0;
      v2 = (v2 + v3) | 0;
      v3 = ((v3 << 8) | (v3 >>> 24)) ^ v2;
      v0 = (((v0 << 16) | (v0 >>> 16)) + v3) | 0;
      v3 = ((v3 << 7) | (v3 >>> 25)) ^ v0;
      v2 = (v2 + v1) | 0;
      v1 = ((v1 << 13) | (v1 >>> 19)) ^ v2;
      v2 = (v2 << 16) | (v2 >>> 16);
      v0 ^= word;
    }
    v2 ^= 0xff;
    // The SipRound is repeated inline, because a function could return four numbers only through memory.
    for (let round = 0; round < FINAL_ROUNDS; round++) {
      v0 = (v0 + v1) | 0;
      v1 = ((v1 << 5) | (v1 >>> 27)) ^ v0;
      v2 = (v2 + v3) | 0;
      v3 = ((v3 << 8) | (v3 >>> 24)) ^ v2;
      v0 = (((v0 << 16) | (v0 >>> 16)) + v3) | 0;
      v3 = ((v3 << 7) | (v3 >>> 25)) ^ v0;
      v2 = (v2 + v1) | 0;
      v1 = ((v1 << 13) | (v1 >>> 19)) ^ v2;
      v2 = (v2 << 16) | (v2 >>> 16);
    }
    return v1 ^ v3;
  }
}

/** Up to three bytes as one word. */
function lastBytes(buffer: Buffer, at: number, end: number): number {
  if (at === end) return 0;
  return buffer[at] | (at + 1 < end ? buffer[at + 1] << 8 : 0) | (at + 2 < end ? buffer[at + 2] << 16 : 0);
}
