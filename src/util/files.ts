/** What it takes for a file to survive a power cut: its bytes are fsynced, it is renamed, and its folder is fsynced. */

import * as fs from '../platform/fs.ts';
import { fsPromises } from '../platform/fs-promises.ts';
import { IS_WINDOWS, PID } from '../platform/host.ts';
import { basename, dirname, join } from '../platform/path.ts';
import { attempt, codeOf, ignore } from './errors.ts';
import { renameWhenReleased } from './held-files.ts';

/** Some systems cannot fsync a folder, and on those there is nothing more to be done. */
const CANNOT_SYNC_FOLDERS = ['EISDIR', 'EPERM', 'EINVAL', 'EBADF', 'ENOTSUP'];

const SAMPLE_BYTES = 4096;

/** Without a position, at the file's own. */
export function writeFully(fd: number, bytes: Buffer, position?: number): void {
  for (let done = 0; done < bytes.length; ) {
    const at = position === undefined ? null : position + done;
    done += fs.writeSync(fd, bytes, done, Math.min(bytes.length - done, 2 ** 30), at);
  }
}

/** Writes a byte string as the whole file, and fsyncs it. */
export function writeSynced(path: string, text: string, mode?: number): void {
  const fd = fs.openSync(path, 'w', mode);
  try {
    fs.writeFileSync(fd, text, 'latin1');
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Replaces a file of settings by a byte string. Throws the system's error, and leaves the old file whole, if it cannot. */
export function replaceText(file: string, text: string): void {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  const path = old === undefined ? file : fs.realpathSync(file);
  const temporary = `${path}.${PID}.tmp`;
  try {
    // The file may hold passwords, so it stays as private as it was.
    writeSynced(temporary, text, old?.mode ?? 0o600);
    renameWhenReleased(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
  syncFolder(dirname(path));
}

export function syncFolder(path: string): void {
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, 'r');
    fs.fsyncSync(fd);
  } catch (error) {
    if (!CANNOT_SYNC_FOLDERS.includes(codeOf(error) ?? '')) throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

export async function syncFolderInBackground(path: string): Promise<void> {
  let handle: Awaited<ReturnType<typeof fsPromises.open>> | undefined;
  try {
    handle = await fsPromises.open(path, 'r');
    await handle.sync();
  } catch (error) {
    if (!CANNOT_SYNC_FOLDERS.includes(codeOf(error) ?? '')) throw error;
  } finally {
    await handle?.close();
  }
}

export function replaceFile(source: string, target: string): void {
  freeingInBackground(target, () => fs.renameSync(source, target));
}

export function copySynced(source: string, target: string): void {
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  // The copy has the source's mode, and Windows fsyncs only what it may write.
  fs.chmodSync(target, fs.statSync(target).mode | 0o200);
  withFile(target, 'r+', fs.fsyncSync);
}

/** A free name beside the path, for what is there and must not be overwritten. */
export function asidePath(path: string): string {
  for (let number = 1; ; number++) {
    const aside = join(dirname(path), `set-aside-${number}-${basename(path)}`);
    if (!fs.existsSync(aside)) return aside;
  }
}

/** The file's size and its two ends, which tell one data file from another without reading it all. */
export function sampleOf(path: string): string | undefined {
  const sample = (fd: number): string => {
    const { size } = fs.fstatSync(fd);
    const bytes = Buffer.alloc(SAMPLE_BYTES);
    const from = (start: number): string => bytes.toString('base64', 0, fs.readSync(fd, bytes, 0, bytes.length, start));
    return `${size} ${from(0)} ${from(Math.max(0, size - SAMPLE_BYTES))}`;
  };
  return attempt(() => withFile(path, 'r', sample));
}

function withFile<T>(path: string, flags: string, work: (fd: number) => T): T {
  const fd = fs.openSync(path, flags);
  try {
    return work(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** For a file that is of no more use, so that failing to remove it costs only space. */
export function removeFile(path: string): void {
  attempt(() => freeingInBackground(path, () => fs.unlinkSync(path)));
}

/**
 * Clears the path for a temporary file, or else gives a variant of it. On Windows a removed file keeps its name until
 * it is closed, and one that another program holds cannot be removed at all.
 */
export function freeTemporaryPath(path: string): string {
  removeFile(path);
  if (!IS_WINDOWS) return path;
  // Such a file cannot be examined either, but it is still listed.
  const taken = new Set(attempt(() => fs.readdirSync(dirname(path))));
  let free = path;
  for (let number = 1; taken.has(basename(free)); number++) free = `${path}~${number}`;
  return free;
}

/** Removes whatever `freeTemporaryPath` gave for this path. */
export function removeTemporaryFiles(path: string): void {
  for (const name of attempt(() => fs.readdirSync(dirname(path))) ?? [])
    if (name === basename(path) || name.replace(/~\d+$/, '') === basename(path)) removeFile(join(dirname(path), name));
}

/** Freeing a large file takes the system a while. It does so at the last close, which is left to another thread. */
function freeingInBackground(path: string, unlink: () => void): void {
  const fd = IS_WINDOWS ? undefined : attempt(() => fs.openSync(path, 'r'));
  try {
    unlink();
  } finally {
    if (fd !== undefined) fs.close(fd, ignore);
  }
}

/** The file's bytes in order, each chunk in a Buffer of its own. */
export function* chunksOf(path: string, chunkBytes: number): Generator<Buffer> {
  const fd = fs.openSync(path, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(chunkBytes);
      const length = fs.readSync(fd, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    fs.closeSync(fd);
  }
}
