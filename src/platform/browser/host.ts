/** A page has no process or machine to tell of, so INFO shows zeros for them. */
import type * as node from '../host.ts';
import { noFiles } from './missing.ts';

export const PID = 0;
export const IS_BROWSER: boolean = true;
export const IS_WINDOWS = false;
export const IS_LINUX = false;
export const IS_BUN = false;
export const IS_DENO = false;
export const NODE_VERSION = '0.0.0';
export const MULTIPLEXER = 'none';
export const EXECUTABLE = '';

export const systemName = (): string => 'Browser';
export const hostname = (): string => 'browser';
export const workingDirectory = (): string => '/';
export const totalmem = (): number => 0;
export const uptime = (): number => performance.now() / 1000;
export const cpuUsage: typeof node.cpuUsage = () => ({ system: 0, user: 0 });
export const threadCpuUsage = cpuUsage;

// These serve only the temporary folder and the locks on files.
export const tmpdir: typeof node.tmpdir = noFiles;
export const probeProcess: typeof node.probeProcess = noFiles;
export const atExit: typeof node.atExit = noFiles;
