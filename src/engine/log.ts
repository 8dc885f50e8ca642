import type { Settings } from '../config/config.ts';

const LEVELS = ['debug', 'verbose', 'notice', 'warning', 'nothing'] as const;

export type LogLevel = Exclude<(typeof LEVELS)[number], 'nothing'>;

/** The server's log. Until someone sets a `sink`, nothing is printed. */
export class Log {
  sink: ((level: LogLevel, message: string) => void) | undefined = undefined;

  constructor(private readonly settings: Settings) {}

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
    if (LEVELS.indexOf(level) >= LEVELS.indexOf(this.settings.loglevel as LogLevel)) this.sink?.(level, message);
  }
}
