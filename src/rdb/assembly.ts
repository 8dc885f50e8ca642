/** What the decoders of the value types share. */

import type { Value } from '../store/value.ts';
import type { RdbReader } from './reader.ts';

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
