/**
 * Keeps two servers from writing the same files.
 *
 * Node has no `flock`, so a server that wants a file first leaves an empty *claim* beside it, and then looks for the
 * claims of others. Since each claims before it looks, two can never both find themselves alone. A claim's name says
 * for which folder it was made, and by which process:
 *
 *     .dump.rdb.lock-<folder's inode>-<host id>-<pid>-<start time>
 *
 * A claim is swept away if its process is gone, or if it came along with a copy of the folder. A process on another
 * *host* (machine, boot or container) cannot be looked up, so there a claim is a lease: its holder renews the file's
 * mtime as a heartbeat. Outside Linux a process cannot be told from a later one with its pid, so there too the claim of
 * a running process is a lease, though a longer one.
 */
import * as fs from '../../platform/fs.ts';
import { hostname, IS_WINDOWS, PID, probeProcess, uptime } from '../../platform/host.ts';
import { basename, dirname, join } from '../../platform/path.ts';
import { Crc64 } from '../../rdb/crc64.ts';
import { Clock, setTimeout, type Timer } from '../../util/clock.ts';
import { attempt, codeOf, ignore } from '../../util/errors.ts';
import { removeFile } from '../../util/files.ts';

const TOUCH_EVERY_MS = 500;
const FRESH_MS = 3000;
/** A server sends no heartbeat during one long command, such as SAVE. */
const LOCAL_LEASE_MS = 30_000;
const UNKNOWN_START = '0';
/** In `/proc/<pid>/stat`, counting from the field after the name. */
const STATE_FIELD = 0;
const START_TIME_FIELD = 19;

export class FileInUse extends Error {
  constructor(
    path: string,
    pid: number,
    /** The holder is on another host, and may turn out to be dead. */
    readonly isUncertain: boolean,
  ) {
    super(
      `${path} is in use by another server (process ${pid}${isUncertain ? ' of another machine or container' : ''}). ` +
        'Stop that one, or give this one a folder of its own with --dir.',
    );
  }
}

export type Release = () => void;

export class Locks {
  /** By the path of the file: its claim, and how many parts of this server need it. */
  private readonly held = new Map<string, { claim: string; users: number }>();
  /** Files are stamped with real time, whatever the server's own clock says. */
  private readonly clock = new Clock();
  private heartbeat: Timer | undefined = undefined;

  /** Throws FileInUse, or the system's error if the folder cannot be written. */
  acquire(path: string): Release {
    const lock = this.held.get(path) ?? { claim: this.claim(path), users: 0 };
    lock.users++;
    this.held.set(path, lock);
    this.heartbeat ??= setTimeout(() => this.touchClaims(), TOUCH_EVERY_MS).unref();
    return () => {
      if (--lock.users > 0) return;
      this.held.delete(path);
      removeFile(lock.claim);
    };
  }

  /** False once the claim has been deleted, or its folder replaced by a copy. */
  stillHolds(path: string): boolean {
    const claim = this.held.get(path)?.claim;
    if (claim === undefined || !fs.existsSync(claim)) return false;
    return claim.includes(`.lock-${attempt(() => inodeOf(dirname(path)))}-`);
  }

  /** Runs work that acquires locks, waiting to see whether a holder on another host is still alive. */
  async patiently(work: () => void): Promise<void> {
    for (let waitedMs = 0; ; waitedMs += TOUCH_EVERY_MS) {
      try {
        return work();
      } catch (error) {
        if (!(error instanceof FileInUse && error.isUncertain) || waitedMs > FRESH_MS) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, TOUCH_EVERY_MS));
    }
  }

  private claim(path: string): string {
    const folder = dirname(path);
    const prefix = `.${basename(path)}.lock-`;
    const here = hostId();
    const inode = inodeOf(folder);
    const ownStart = startTimeOf(PID) ?? UNKNOWN_START;
    const own = join(folder, `${prefix}${inode}-${here}-${PID}-${ownStart}`);
    if (fs.existsSync(own) && !isRunning(PID, ownStart, this.ageOf(own))) removeFile(own);
    try {
      fs.closeSync(fs.openSync(own, 'wx'));
    } catch (error) {
      throw codeOf(error) === 'EEXIST' ? new FileInUse(path, PID, false) : error;
    }
    try {
      for (const name of fs.readdirSync(folder)) {
        const [, madeFor, where, pid, start] = /^(\d+)-(\w+)-(\d+)-(\d+)$/.exec(name.slice(prefix.length)) ?? [];
        const claim = join(folder, name);
        if (!name.startsWith(prefix) || where === undefined || claim === own) continue;
        const ageMs = this.ageOf(claim);
        const isLive =
          where === here ? ageMs < uptime() * 1000 && isRunning(Number(pid), start, ageMs) : ageMs < FRESH_MS;
        if (isLive && madeFor === inode) throw new FileInUse(path, Number(pid), where !== here);
        removeFile(claim);
      }
    } catch (error) {
      removeFile(own);
      throw error;
    }
    return own;
  }

  private ageOf(claim: string): number {
    return this.clock.now() - (attempt(() => fs.statSync(claim).mtimeMs) ?? 0);
  }

  private touchClaims(): void {
    const seconds = this.clock.now() / 1000;
    for (const { claim } of this.held.values()) {
      // Windows opens the file for this, and a claim that is open keeps its name after it is released.
      if (IS_WINDOWS) attempt(() => fs.utimesSync(claim, seconds, seconds));
      else fs.utimes(claim, seconds, seconds, ignore);
    }
    this.heartbeat = this.held.size > 0 ? this.heartbeat?.refresh() : undefined;
  }
}

function inodeOf(folder: string): string {
  return String(fs.statSync(folder, { bigint: true }).ino);
}

/** The same for all the processes that can look each other up by pid. */
function hostId(): string {
  const boot = attempt(() => fs.readFileSync('/proc/sys/kernel/random/boot_id', 'latin1'));
  const namespace = attempt(() => fs.readlinkSync('/proc/self/ns/pid'));
  return new Crc64()
    .add(Buffer.from(`${boot ?? hostname()} ${namespace}`))
    .digest()
    .toString('hex', 0, 4);
}

/** Tells a process from a later one with its pid. A zombie has none, and nor has any process outside Linux. */
function startTimeOf(pid: number): string | undefined {
  const stat = attempt(() => fs.readFileSync(`/proc/${pid}/stat`, 'latin1'));
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields?.[STATE_FIELD] === 'Z' ? undefined : fields?.[START_TIME_FIELD];
}

function isRunning(pid: number, startTime: string, heartbeatAgeMs: number): boolean {
  try {
    probeProcess(pid);
  } catch (error) {
    // Another user's process may be hidden in /proc.
    if (codeOf(error) !== 'EPERM') return false;
    if (startTimeOf(pid) === undefined) return heartbeatAgeMs < LOCAL_LEASE_MS;
  }
  return startTime === UNKNOWN_START ? heartbeatAgeMs < LOCAL_LEASE_MS : startTimeOf(pid) === startTime;
}
