import type { Call } from '../../engine/call.ts';
import { Hash } from '../../store/values/hash.ts';
import { asSlice } from '../../structures/listpack-format.ts';
import { EMPTY, Slice } from '../../util/bytes/slice.ts';
import { cString } from '../../util/reply-error.ts';
import { liveFields } from '../hashes/live-fields.ts';

const ARROW = '->';
const SPARE_BYTES = 32;

/**
 * How SORT gets from an element to a value. The first `*` is replaced by the element to name a string key, or a hash
 * if `->field` follows. `#` stands for the element itself.
 */
export class SortPattern {
  private readonly isSelf: boolean;
  private readonly around: readonly [prefix: Slice, suffix: Slice] | undefined;
  private readonly field: Slice | undefined;
  /** Holds the latest key that was named. */
  private scratch: Slice = EMPTY;

  constructor(pattern: Slice) {
    const text = cString(pattern);
    const star = text.indexOf('*');
    const arrow = text.indexOf(ARROW, star);
    const hasField = arrow >= 0 && arrow + ARROW.length < text.length;
    this.isSelf = text === '#';
    this.around =
      star < 0 ? undefined : [pattern.sub(0, star), pattern.sub(star + 1, hasField ? arrow : pattern.length)];
    this.field = hasField ? pattern.sub(arrow + ARROW.length) : undefined;
  }

  get namesKeys(): boolean {
    return this.around !== undefined;
  }

  /** Undefined if the key or field is missing, or the key is of another type. */
  valueFor({ db, engine: { store } }: Call, element: Slice): Slice | undefined {
    const { around, field } = this;
    if (around === undefined) return this.isSelf ? element : undefined;
    const value = db.lookup(this.join(around[0], element, around[1]))?.value;
    if (field === undefined) return value instanceof Slice ? value : undefined;
    const found = value instanceof Hash ? liveFields(value, store).get(field) : undefined;
    return found === undefined ? undefined : asSlice(found);
  }

  private join(prefix: Slice, element: Slice, suffix: Slice): Slice {
    const length = prefix.length + element.length + suffix.length;
    if (this.scratch.length < length) this.scratch = Slice.allocate(length + SPARE_BYTES);
    const { buffer, start } = this.scratch;
    prefix.copyTo(buffer, start);
    element.copyTo(buffer, start + prefix.length);
    suffix.copyTo(buffer, start + length - suffix.length);
    return new Slice(buffer, start, start + length);
  }
}
