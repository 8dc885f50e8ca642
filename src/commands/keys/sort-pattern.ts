import type { Call } from '../../engine/call.ts';
import { Hash } from '../../store/values/hash.ts';
import { asSlice } from '../../structures/listpack-format.ts';
import { Slice } from '../../util/bytes/slice.ts';
import { cString } from '../../util/reply-error.ts';
import { liveFields } from '../hashes/live-fields.ts';

const ARROW = '->';

/**
 * How SORT gets from an element to a value. The first `*` is replaced by the element to name a string key, or a hash
 * if `->field` follows. `#` stands for the element itself.
 */
export class SortPattern {
  private readonly isSelf: boolean;
  private readonly around: readonly [prefix: Buffer, suffix: Buffer] | undefined;
  private readonly field: Slice | undefined;

  constructor(pattern: Slice) {
    const text = cString(pattern);
    const star = text.indexOf('*');
    const arrow = text.indexOf(ARROW, star);
    const hasField = arrow >= 0 && arrow + ARROW.length < text.length;
    this.isSelf = text === '#';
    this.around =
      star < 0
        ? undefined
        : [pattern.sub(0, star).view(), pattern.sub(star + 1, hasField ? arrow : pattern.length).view()];
    this.field = hasField ? pattern.sub(arrow + ARROW.length) : undefined;
  }

  get namesKeys(): boolean {
    return this.around !== undefined;
  }

  /** Undefined if the key or field is missing, or the key is of another type. */
  valueFor({ db, engine: { store } }: Call, element: Slice): Slice | undefined {
    const { around, field } = this;
    if (around === undefined) return this.isSelf ? element : undefined;
    const value = db.lookup(Slice.of(Buffer.concat([around[0], element.view(), around[1]])))?.value;
    if (field === undefined) return value instanceof Slice ? value : undefined;
    const found = value instanceof Hash ? liveFields(value, store).get(field) : undefined;
    return found === undefined ? undefined : asSlice(found);
  }
}
