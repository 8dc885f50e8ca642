/** What TS.ADD, TS.MADD, TS.INCRBY and TS.DECRBY share: reading a sample, and offering it to a series. */
import { settingOf } from '../../../config/option.ts';
import type { Call } from '../../../engine/call.ts';
import type { Slice } from '../../../util/bytes/slice.ts';
import { parseDouble } from '../../../util/numbers/double.ts';
import { parseInt64 } from '../../../util/numbers/int64.ts';
import { compactAppended, compactUpserted } from '../compaction.ts';
import { OPTIONS } from '../options.lazy.ts';
import { type DuplicatePolicy, resolveDuplicate } from '../policy.ts';
import type { TimeSeries } from '../time-series.ts';
import { minus, type Timestamp } from '../timestamp.ts';
import { fail } from './words.ts';

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const NOT_A_NUMBER = /^[+-]?nan$/i;
const MAX_VALUE_BYTES = 4096;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const REFUSED_DUPLICATE =
  'Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode, or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM';

/** A sample's value is a finite number as JSON spells it, or `nan`. */
export function parseValue(word: Slice): number {
  const quick = isPlainDecimal(word) ? parseDouble(word) : undefined;
  if (quick !== undefined) return quick;
  const text = word.length > MAX_VALUE_BYTES ? '' : word.toString();
  if (NOT_A_NUMBER.test(text)) return Number.NaN;
  return JSON_NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : fail('invalid value');
}

/** `*` is the server's time. */
export function parseTimestamp({ engine }: Call, word: Slice): Timestamp {
  if (word.is('*')) return engine.store.now;
  const timestamp = parseInt64(word) ?? fail('invalid timestamp');
  return timestamp < 0 ? fail('invalid timestamp, must be a nonnegative integer') : timestamp;
}

/** Returns the timestamp to reply with, which is the newest one if the sample is ignored. */
export function offer(
  call: Call,
  series: TimeSeries,
  timestamp: Timestamp,
  value: number,
  override?: DuplicatePolicy,
): Timestamp {
  if (timestamp < series.oldest) fail('Timestamp is older than retention');
  const policy =
    override ?? series.policy.duplicatePolicy ?? settingOf(call.engine.settings, OPTIONS, 'ts-duplicate-policy');
  if (policy === 'last' && isNegligible(series, timestamp, value)) return series.samples.head.last;
  const isNewest = series.endsBefore(timestamp);
  series.put(timestamp, value, (old) => resolveDuplicate(policy, old, value) ?? fail(REFUSED_DUPLICATE));
  if (series.rules.length === 0) return timestamp;
  if (isNewest) compactAppended(call.db, series, timestamp, value);
  else compactUpserted(call.db, series, timestamp);
  return timestamp;
}

function isNegligible({ samples, policy }: TimeSeries, timestamp: Timestamp, value: number): boolean {
  const { last, lastValue, count } = samples.head;
  const isSoonAfter = count > 0 && timestamp >= last && minus(timestamp, last) <= policy.ignoreMaxTimeDiff;
  return isSoonAfter && Math.abs(value - lastValue) <= policy.ignoreMaxValDiff;
}

/** Whether the word, if `parseDouble` takes it, is JSON's too. This spares the usual value a string and a pattern. */
function isPlainDecimal({ buffer, start, end }: Slice): boolean {
  const first = buffer[start] === MINUS ? start + 1 : start;
  if (buffer[first] === ZERO && first + 1 < end && buffer[first + 1] !== POINT) return false;
  for (let i = first; i < end; i++) {
    const isInnerPoint = buffer[i] === POINT && i > first && i < end - 1;
    if (!isInnerPoint && (buffer[i] < ZERO || buffer[i] > NINE)) return false;
  }
  return true;
}
