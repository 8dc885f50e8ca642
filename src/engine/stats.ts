/** The counters behind INFO, which CONFIG RESETSTAT replaces with new ones. */
import { DurationHistogram } from '../structures/duration-histogram.ts';

export class CommandStats {
  calls = 0;
  microseconds = 0;
  /** Of the calls made while `latency-tracking` was on. */
  durations: DurationHistogram | undefined = undefined;
  /** Refused before running, and failed while running. */
  rejected = 0;
  failed = 0;
  /** The calls that reached the slow log. */
  slowCalls = 0;
  slowMicroseconds = 0;
  slowestMicroseconds = 0;

  trackDuration(microseconds: number): void {
    this.durations ??= new DurationHistogram();
    this.durations.record(microseconds * 1000);
  }

  countSlow(microseconds: number): void {
    this.slowCalls++;
    this.slowMicroseconds += microseconds;
    this.slowestMicroseconds = Math.max(this.slowestMicroseconds, microseconds);
  }
}

/** Scripts can invent error codes, so only this many are counted apart. */
const MAX_ERROR_CODES = 128;

export class Stats {
  commands = 0;
  connections = 0;
  rejectedConnections = 0;
  inputBytes = 0;
  outputBytes = 0;
  reads = 0;
  writes = 0;
  replicationInputBytes = 0;
  replicationOutputBytes = 0;
  /** What active expiry removed, the milliseconds it took, and how often its time slice ran out. */
  activelyExpiredKeys = 0;
  activelyExpiredFields = 0;
  activeExpiryMs = 0;
  unfinishedExpiryCycles = 0;
  /** The milliseconds spent over `maxmemory`, apart from the present spell. */
  overMaxmemoryMs = 0;
  inputLimitDisconnections = 0;
  outputLimitDisconnections = 0;
  errorReplies = 0;
  readonly errorsByCode = new Map<string, number>();
  /** By command id. */
  readonly byCommand: (CommandStats | undefined)[];

  constructor(commandCount: number) {
    this.byCommand = new Array(commandCount).fill(undefined);
  }

  of(commandId: number): CommandStats {
    return this.byCommand[commandId] ?? this.begin(commandId);
  }

  countCall(commandId: number, microseconds: number): CommandStats {
    const stats = this.of(commandId);
    stats.calls++;
    stats.microseconds += microseconds;
    this.commands++;
    return stats;
  }

  countFailure(commandId: number, text: string): void {
    this.of(commandId).failed++;
    this.countError(text);
  }

  countError(text: string): void {
    this.errorReplies++;
    const code = /^[^ ]{1,31}(?= )/.exec(text)?.[0] ?? 'ERR';
    const count = this.errorsByCode.get(code) ?? 0;
    if (count > 0 || this.errorsByCode.size < MAX_ERROR_CODES) this.errorsByCode.set(code, count + 1);
  }

  private begin(commandId: number): CommandStats {
    const stats = new CommandStats();
    this.byCommand[commandId] = stats;
    return stats;
  }
}
