import type { Settings } from '../config/config.ts';
import { LOG_LEVELS } from '../config/defaults.ts';
import { appendFileSync } from '../platform/fs.ts';
import { PID } from '../platform/host.ts';
import { resolve } from '../platform/path.ts';
import { toText } from '../util/bytes/slice.ts';
import { replaceEach } from '../util/bytes/text.ts';

export type LogLevel = Exclude<(typeof LOG_LEVELS)[number], 'nothing'>;

const MARKS: Readonly<Record<LogLevel, string>> = { debug: '.', verbose: '-', notice: '*', warning: '#' };

/** The server log. It goes to `logfile` if there is one, else to the `sink`; with neither, nothing is printed. */
export class Log {
  sink: ((level: LogLevel, message: string) => void) | undefined = undefined;
  /** Absolute, so that it stays where it is when `dir` changes. */
  readonly file: string | undefined;

  constructor(private readonly settings: Settings) {
    this.file = settings.logfile === '' ? undefined : resolve(toText(settings.dir), toText(settings.logfile));
  }

  verbose(message: string): void {
    this.write('verbose', message);
  }

  notice(message: string): void {
    this.write('notice', message);
  }

  warning(message: string): void {
    this.write('warning', message);
  }

  write(level: LogLevel, message: string): void {
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(this.settings.loglevel)) return;
    try {
      // Opened anew for each line, so that the file can be rotated.
      if (this.file !== undefined) appendFileSync(this.file, this.format(level, message));
      else this.sink?.(level, message);
    } catch {
      // A full disk or a closed terminal must not stop the server, and there is nowhere left to report it.
    }
  }

  /** An error reply as the server log may show it. What follows its code can quote a key, a group or an argument. */
  shownError(text: string): string {
    return this.settings['hide-user-data-from-log'] ? `${text.split(' ', 1)[0]} (redacted)` : text;
  }

  /** A line in Redis's layout. A user's text in it cannot inject a line or a terminal escape. */
  format(level: LogLevel, message: string): string {
    const now = new Date();
    const [, month, day, year, time] = now.toString().split(' ');
    const stamp = `${day} ${month} ${year} ${time}.${String(now.getMilliseconds()).padStart(3, '0')}`;
    const role = this.settings.replicaof === undefined ? 'M' : 'S';
    const text = replaceEach(message, /\p{Cc}/gu, (control) => (control === '\n' ? '\n    ' : ' '));
    return `${PID}:${role} ${stamp} ${MARKS[level]} ${text}\n`;
  }
}
