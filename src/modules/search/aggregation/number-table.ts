/**
 * A hash table from doubles to small integers, with open addressing. A `Map` follows a pointer to each key that is not
 * an integer, and that was most of the time of a GROUPBY on prices.
 */

/** Scratch space, for reading a double's bits. */
const DOUBLE = new Float64Array(1);
const HALVES = new Int32Array(DOUBLE.buffer);
const GOLDEN_RATIO = 0x9e3779b1;

export class NumberTable {
  /** A key and its value in turn. NaN marks a free slot, and so cannot be a key. */
  private slots = new Float64Array(2 * 64).fill(Number.NaN);
  private size = 0;

  /** -1 if it has none. */
  get(key: number): number {
    const at = this.find(key);
    return this.slots[at] === key ? this.slots[at + 1] | 0 : -1;
  }

  add(key: number, value: number): void {
    const at = this.find(key);
    this.slots[at] = key;
    this.slots[at + 1] = value;
    if (++this.size * 8 <= this.slots.length) return;
    const old = this.slots;
    this.slots = new Float64Array(2 * old.length).fill(Number.NaN);
    this.size = 0;
    for (let i = 0; i < old.length; i += 2) if (!Number.isNaN(old[i])) this.add(old[i], old[i + 1]);
  }

  private find(key: number): number {
    const { slots } = this;
    // Adding 0 turns -0 into 0.
    DOUBLE[0] = key + 0;
    const hash = Math.imul(Math.imul(HALVES[0], GOLDEN_RATIO) ^ HALVES[1], GOLDEN_RATIO);
    let at = (hash >>> (Math.clz32(slots.length) + 1)) & ~1;
    while (slots[at] !== key && !Number.isNaN(slots[at])) at = (at + 2) & (slots.length - 1);
    return at;
  }
}
