/** A HyperLogLog is a string to the database. These functions carry it through the gate. */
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

/** As `readHyperLogLog`, where Redis readies the string for an edit that may not come. That makes its encoding `raw`. */
export function openHyperLogLog(db: Database, key: Slice, lookup?: Lookup): HyperLogLog | undefined {
  const log = readHyperLogLog(db, key, lookup);
  if (log !== undefined && !db.lookup(key, 'silent')?.isRaw) db.editString(key, [], 0, () => false);
  return log;
}

/** Runs `change`, which says whether it changed anything. A missing key is created, and that is a change too. */
export function editHyperLogLog(
  db: Database,
  key: Slice,
  events: Announcements,
  change: (log: HyperLogLog) => boolean,
): boolean {
  const stored = readHyperLogLog(db, key, 'silent');
  const log = stored ?? HyperLogLog.empty();
  let isChanged = true;
  if (stored === undefined) {
    change(log);
    log.markStale();
  } else {
    // The string keeps its length here, so it stays where `log` has found it.
    db.editString(key, events, 0, () => {
      isChanged = change(log);
      return isChanged && !log.isCopy;
    });
  }
  if (stored === undefined || log.isCopy) db.put(key, log.bytes, events, AS_EDITED);
  return isChanged;
}
