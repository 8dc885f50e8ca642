/** A HyperLogLog is a string to the database. These functions read and edit it as one. */
import type { Database, Lookup, PutOptions } from '../../store/database.ts';
import type { Announcements } from '../../store/events.ts';
import { HyperLogLog } from '../../structures/hyperloglog.ts';
import type { Slice } from '../../util/bytes/slice.ts';

const AS_EDITED: PutOptions = { deadline: 'keep', derived: true, raw: true };

/** The result borrows the stored bytes, and must not be edited. */
export function readHyperLogLog(db: Database, key: Slice, lookup?: Lookup): HyperLogLog | undefined {
  const bytes = db.readString(key, lookup);
  return bytes && new HyperLogLog(bytes);
}

/** As `readHyperLogLog`, for where Redis unshares the string even if no edit follows. Its encoding becomes `raw`. */
export function openHyperLogLog(db: Database, key: Slice, lookup?: Lookup): HyperLogLog | undefined {
  const hll = readHyperLogLog(db, key, lookup);
  if (hll !== undefined && !db.lookup(key, 'silent')?.isRaw) db.editString(key, [], 0, () => false);
  return hll;
}

/** Runs `change`, which says whether it changed anything. A missing key is created, and that is a change too. */
export function editHyperLogLog(
  db: Database,
  key: Slice,
  events: Announcements,
  change: (hll: HyperLogLog) => boolean,
): boolean {
  const stored = readHyperLogLog(db, key, 'silent');
  const hll = stored ?? HyperLogLog.empty();
  let isChanged = true;
  if (stored === undefined) {
    change(hll);
    hll.markStale();
  } else {
    // The string keeps its length here, so it stays where `hll` has found it.
    db.editString(key, events, 0, () => {
      isChanged = change(hll);
      return isChanged && !hll.isCopy;
    });
  }
  if (stored === undefined || hll.isCopy) db.put(key, hll.bytes, events, AS_EDITED);
  return isChanged;
}
