/** What the decoders of the value types share. */

import type { Value } from '../store/value.ts';
import { type Element, packed } from '../structures/listpack-format.ts';
import { Slice } from '../util/bytes/slice.ts';
import { check } from './format.ts';
import type { RdbReader } from './reader.ts';

/** Up to this many elements, comparing each with each is quicker than hashing them. */
const FEW = 16;

/**
 * A collection that is read a part at a time, so that a huge one need not be in memory twice or hold up the server.
 * `readPart` reads all that it needs before it changes anything, so it can be tried again when the input ran out.
 */
export class Assembly {
  constructor(
    readonly value: Value,
    private partsLeft: number,
    private readonly readPart: (reader: RdbReader) => void,
  ) {}

  /** If this throws, the reader is left at the start of the part that failed. */
  complete(reader: RdbReader): Value {
    let start = reader.position;
    try {
      for (; this.partsLeft > 0; this.partsLeft--) {
        this.readPart(reader);
        start = reader.position;
      }
    } finally {
      reader.position = start;
    }
    return this.value;
  }
}

/** How many elements to make room for: no more than the input at hand could hold, whatever it declares. */
export function plausible(count: number, reader: RdbReader): number {
  return Math.min(count, reader.remaining);
}

/** Checks that the elements come in whole groups of `stride`, and that no two groups start alike. */
export function checkDistinct(elements: readonly Element[], stride: number, fault: string): void {
  check(elements.length % stride === 0, 'a packed value ends in the middle of an entry');
  if (elements.length > FEW * stride) {
    const seen = new Set<string>();
    for (let i = 0; i < elements.length; i += stride) seen.add(String(elements[i]));
    check(seen.size * stride === elements.length, fault);
    return;
  }
  for (let i = stride; i < elements.length; i += stride) {
    for (let j = 0; j < i; j += stride) check(!isSame(elements[i], elements[j]), fault);
  }
}

function isSame(a: Element, b: Element): boolean {
  if (a instanceof Slice && b instanceof Slice) return a.equals(b);
  return a instanceof Slice || b instanceof Slice ? packed(a) === packed(b) : a === b;
}
