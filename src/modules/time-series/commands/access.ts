/** Reaching a series through the mutation gate, with the errors that RedisTimeSeries gives. */
import type { Call } from '../../../engine/call.ts';
import { KeyPatterns } from '../../../engine/ports/key-patterns.ts';
import type { Database } from '../../../store/database.ts';
import type { Announcements } from '../../../store/events.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { ReplyError, WRONG_TYPE } from '../../../util/reply-error.ts';
import { type SeriesView, TimeSeries } from '../time-series.ts';

export function failure(text: string): ReplyError {
  return new ReplyError(`ERR TSDB: ${text}`);
}

const NO_SUCH_KEY = failure('the key does not exist');
export const NOT_A_SERIES = new ReplyError(`ERR ${WRONG_TYPE.text}`);

export function readSeries(db: Database, key: Slice, lookup: 'read' | 'write' = 'read'): SeriesView {
  const value = db.lookup(key, lookup)?.value;
  if (value instanceof TimeSeries) return value;
  throw value === undefined ? NO_SUCH_KEY : NOT_A_SERIES;
}

export function editSeries<R>(db: Database, key: Slice, events: Announcements, change: (series: TimeSeries) => R): R {
  readSeries(db, key, 'write');
  return db.update(key, TimeSeries, events, change) as R;
}

/** The module's key specs do not say what a command does to the data, so ACL lets any right to the key pass. */
export function requireRight(call: Call, key: Slice, right: 'read' | 'write'): void {
  if (call.engine.service(KeyPatterns).allows(call, key, right)) return;
  throw new ReplyError(
    `NOPERM the current user doesn't have the ${right} permission to one or more keys that match the specified filter`,
  );
}
