import { MB } from '../../util/numbers/units.ts';
import { INT32_MAX, int32, integer, memory, oneOf, yesNo } from '../kinds.ts';
import { option } from '../option.ts';
import { baseName, directory, savePoints } from '../special-kinds.ts';

const delay = int32(0, -INT32_MAX - 1);

export const SNAPSHOTS = {
  dir: option(directory, 'Where the data lives, and what other relative paths start from.', 'protected'),
  dbfilename: option(baseName('dump.rdb', 'dbfilename', 'filename'), "The snapshot's name.", 'protected'),
  save: option(savePoints, 'Takes a snapshot after so many seconds, given so many changes. "" never does.'),
  'stop-writes-on-bgsave-error': option(yesNo(true), 'Refuses writes while snapshots are failing.'),
  rdbcompression: option(yesNo(true), 'Compresses long strings in a snapshot.'),
  rdbchecksum: option(yesNo(true), "Writes and verifies a snapshot's CRC-64.", 'immutable'),
  'rdb-key-save-delay': option(delay, 'For tests: microseconds to wait after saving each key.', 'hidden'),
  'key-load-delay': option(delay, 'For tests: microseconds to wait after loading each key.', 'hidden'),
};

export const APPEND_ONLY_FILE = {
  appendonly: option(yesNo(false), 'Logs every write to a file before it is acknowledged.'),
  appendfsync: option(oneOf('everysec', ['everysec', 'always', 'no']), 'When to fsync: everysec, always or no.'),
  appenddirname: option(baseName('appendonlydir', 'appenddirname', 'dirname'), 'Its folder, in dir.', 'immutable'),
  appendfilename: option(baseName('appendonly.aof', 'appendfilename', 'filename'), "Its files' prefix.", 'immutable'),
  'auto-aof-rewrite-percentage': option(int32(100), 'Rewrites the AOF once it has grown by this much. 0 never does.'),
  'auto-aof-rewrite-min-size': option(memory(64 * MB), 'A smaller AOF is left alone.'),
  'no-appendfsync-on-rewrite': option(yesNo(false), 'Skips fsync while a snapshot or a rewrite is running.'),
  'aof-load-truncated': option(yesNo(true), 'Drops a torn last record instead of refusing to start.'),
  'aof-load-corrupt-tail-max-size': option(integer(0), 'Drops a damaged tail of up to this many bytes.'),
  'aof-use-rdb-preamble': option(yesNo(true), 'A rewrite starts the AOF with a snapshot.'),
  'aof-timestamp-enabled': option(yesNo(false), 'Notes the time in the AOF, once a second.'),
  'aof-disable-auto-gc': option(yesNo(false), 'For tests: keeps the files that a rewrite has replaced.', 'hidden'),
};
