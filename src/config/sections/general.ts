import { int32, integer, oneOf, text, yesNo } from '../kinds.ts';
import { option } from '../option.ts';
import { eventLetters, hertz, percentiles, shutdownFlags } from '../special-kinds.ts';

export const LOG_LEVELS = ['debug', 'verbose', 'notice', 'warning', 'nothing'] as const;

/** Redis has no limit. Here each database is made at start-up, and visited at each tick. */
const MAX_DATABASES = 100_000;

export const GENERAL = {
  databases: option(integer(16, 1, MAX_DATABASES), 'How many databases SELECT can choose from.', 'immutable'),
  loglevel: option(oneOf('notice', LOG_LEVELS), 'debug, verbose, notice, warning or nothing.'),
  logfile: option(text(), 'Where the server log goes. Empty means standard output.', 'immutable'),
  'hide-user-data-from-log': option(yesNo(false), 'Keeps names of keys, groups and so on out of the server log.'),
  daemonize: option(yesNo(false), 'The command returns once the server is ready, and leaves it running.', 'immutable'),
  pidfile: option(text(), 'A file that holds the process id while the server runs.', 'immutable'),
  hz: option(hertz, 'How many times a second background work starts.'),
  'notify-keyspace-events': option(eventLetters, 'Which changes are published, as letters. KEA is nearly all.'),
  'shutdown-on-sigint': option(shutdownFlags, "SHUTDOWN's options for SIGINT: default, save, nosave, now, force."),
  'shutdown-on-sigterm': option(shutdownFlags, 'The same for SIGTERM and SIGHUP.'),
  'shutdown-timeout': option(int32(10), 'Seconds that a shutdown waits for replicas to catch up.'),
};

export const SCRIPTS = {
  scripting: option(yesNo(true), 'Only in resplica: no removes EVAL, FCALL and their kin.', 'immutable', 'hidden'),
  'busy-reply-threshold': option(integer(5000), 'Milliseconds that a script runs before others are told -BUSY.'),
};

export const MONITORING = {
  'slowlog-log-slower-than': option(integer(10000, -1), 'Microseconds that put a command in SLOWLOG. -1 logs none.'),
  'slowlog-max-len': option(integer(128), 'How many entries SLOWLOG keeps.'),
  'slowlog-entry-max-argc': option(int32(32, 2), 'How many arguments an entry keeps.'),
  'slowlog-entry-max-string-len': option(integer(128, 1), 'How many bytes of each.'),
  'latency-monitor-threshold': option(integer(0), 'Milliseconds that make an event for LATENCY. 0 records none.'),
  'latency-tracking': option(yesNo(true), "Keeps a histogram of each command's durations."),
  'latency-tracking-info-percentiles': option(percentiles, 'The percentiles that INFO latencystats shows.'),
};
