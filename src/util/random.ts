/**
 * The server's one source of randomness: hash seeds, skiplist heights, sampling. A seed makes them reproducible.
 * The generator is sfc32, Doty-Humphrey's "small fast counting" PRNG, with 128 bits of state.
 */
export class Random {
  private readonly state = new Int32Array(4);

  constructor(seed?: number) {
    this.reseed(seed);
  }

  reseed(seed?: number): void {
    if (seed === undefined) for (let i = 0; i < this.state.length; i++) this.state[i] = Math.random() * 2 ** 32;
    else this.state.set([seed, seed / 2 ** 32, 0x9e3779b9, 1]);
    for (let i = 0; i < WARM_UP_ROUNDS; i++) this.int32();
  }

  int32(): number {
    const state = this.state;
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result;
  }

  /** In [0, 1). */
  fraction(): number {
    return (this.int32() >>> 0) / 2 ** 32;
  }

  /** An integer in [0, bound). */
  below(bound: number): number {
    return Math.floor(this.fraction() * bound);
  }

  /** An identifier, such as a run id. Not for secrets. */
  hex(digits: number): string {
    let text = '';
    while (text.length < digits) text += '0123456789abcdef'[this.int32() >>> 28];
    return text;
  }
}

const WARM_UP_ROUNDS = 12;
