/**
 * Reading a hash without seeing its expired fields.
 *
 * A primary drops them before a command gets the hash. A replica may not: it waits for its primary's HDEL, so that
 * the two never diverge. Until that comes, the fields are only hidden from readers.
 */
import type { Call } from '../../engine/call.ts';
import type { Store } from '../../store/store.ts';
import type { View } from '../../store/value.ts';
import { type FieldVisitor, Hash } from '../../store/values/hash.ts';
import type { Element } from '../../structures/listpack-format.ts';
import type { Slice } from '../../util/bytes/slice.ts';

export type HashReader = Pick<Hash, 'size' | 'get' | 'deadline' | 'forEach' | 'scan' | 'visitRandom'>;

export function readLiveFields({ db, engine: { store } }: Call, key: Slice): HashReader | undefined {
  const hash = db.read(key, Hash);
  return hash && liveFields(hash, store);
}

export function liveFields(hash: View<Hash>, store: Store): HashReader {
  return store.expiry === 'hide' && store.isPast(hash.nextFieldDeadline) ? new LiveFields(hash, store.cutoff) : hash;
}

class LiveFields implements HashReader {
  private count: number | undefined = undefined;

  constructor(
    private readonly hash: View<Hash>,
    private readonly now: number,
  ) {}

  /** Unlike a hash's, it is O(n), and can be zero. */
  get size(): number {
    if (this.count !== undefined) return this.count;
    let count = 0;
    this.forEach(() => {
      count++;
    });
    this.count = count;
    return count;
  }

  get(field: Element): Element | undefined {
    return this.deadline(field) === undefined ? undefined : this.hash.get(field);
  }

  deadline(field: Element): number | undefined {
    const deadline = this.hash.deadline(field);
    return deadline !== undefined && deadline >= this.now ? deadline : undefined;
  }

  forEach(visit: FieldVisitor): void {
    this.hash.forEach(this.onlyLive(visit));
  }

  scan(cursor: number, visit: FieldVisitor): number {
    return this.hash.scan(cursor, this.onlyLive(visit));
  }

  visitRandom(visit: FieldVisitor): void {
    let isFound = false;
    const attempt = this.onlyLive((field, value, deadline) => {
      isFound = true;
      visit(field, value, deadline);
    });
    while (!isFound) this.hash.visitRandom(attempt);
  }

  private onlyLive(visit: FieldVisitor): FieldVisitor {
    return (field, value, deadline) => deadline < this.now || visit(field, value, deadline);
  }
}
