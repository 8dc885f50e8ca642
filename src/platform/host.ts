/** Facts about the process that the server runs in, and about its machine. */
import { loadBuiltin } from './builtins.ts';

export const PID: number = process.pid;
/** A browser has no sockets and no files. */
export const IS_BROWSER: boolean = false;
export const IS_WINDOWS: boolean = process.platform === 'win32';
export const IS_LINUX: boolean = process.platform === 'linux';
export const IS_BUN: boolean = 'bun' in process.versions;
export const IS_DENO: boolean = 'deno' in process.versions;
/** Bun and Deno give the version that they imitate. */
export const NODE_VERSION: string = process.versions.node;
/** How the event loop waits for sockets. */
export const MULTIPLEXER: string = IS_WINDOWS ? 'iocp' : IS_LINUX ? 'epoll' : 'kqueue';
export const EXECUTABLE: string = process.execPath;

export const hostname = (): string => loadBuiltin('node:os').hostname();
export const tmpdir = (): string => loadBuiltin('node:os').tmpdir();
export const totalmem = (): number => loadBuiltin('node:os').totalmem();
export const uptime = (): number => loadBuiltin('node:os').uptime();

export function workingDirectory(): string {
  return process.cwd();
}

/** As `uname -srm` prints it. */
export function systemName(): string {
  const { machine, release, type } = loadBuiltin('node:os');
  return `${type()} ${release()} ${machine()}`;
}

/** In microseconds, since the process began. */
export function cpuUsage(): { system: number; user: number } {
  return process.cpuUsage();
}

/** The same for this thread. Node 20 cannot tell, and gives the process's. */
export function threadCpuUsage(): { system: number; user: number } {
  return (process as { threadCpuUsage?: typeof cpuUsage }).threadCpuUsage?.() ?? cpuUsage();
}

/** Sends signal 0, which only checks. It throws `ESRCH` if there is no such process, and `EPERM` if it is another user's. */
export function probeProcess(pid: number): void {
  process.kill(pid, 0);
}

const AT_EXIT = new Set<() => void>();

function runAtExit(): void {
  for (const task of AT_EXIT) task();
}

/** Runs the task if the process exits, though not if a signal kills it. Returns what cancels that. */
export function atExit(task: () => void): () => void {
  if (AT_EXIT.size === 0) process.on('exit', runAtExit);
  AT_EXIT.add(task);
  return () => {
    if (AT_EXIT.delete(task) && AT_EXIT.size === 0) process.off('exit', runAtExit);
  };
}
