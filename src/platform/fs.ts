/** The file system calls that the server makes, under Node's names. */
import { fsync, write } from 'node:fs';
import { promisify } from 'node:util';

export {
  appendFileSync,
  chmodSync,
  close,
  closeSync,
  constants,
  copyFileSync,
  createReadStream,
  existsSync,
  fdatasync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  unlinkSync,
  utimes,
  utimesSync,
  writeFileSync,
  writeSync,
} from 'node:fs';

export function fsyncInBackground(fd: number): Promise<void> {
  return promisify(fsync)(fd);
}

/** Writes the bytes from `start` on, and gives how many of them the system took. */
export async function writeInBackground(fd: number, bytes: Buffer, start: number, position: number): Promise<number> {
  return (await promisify(write)(fd, bytes, start, bytes.length - start, position)).bytesWritten;
}
