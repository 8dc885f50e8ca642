/** No file exists, and every other call throws. */
import type * as node from '../fs.ts';
import { noFiles } from './missing.ts';

export const existsSync: typeof node.existsSync = () => false;
export const constants = {} as typeof node.constants;

/** Node's have further members, such as `realpathSync.native`, which the server does not use. */
const refused = noFiles as never;

export const appendFileSync: typeof node.appendFileSync = refused;
export const chmodSync: typeof node.chmodSync = refused;
export const close: typeof node.close = refused;
export const closeSync: typeof node.closeSync = refused;
export const copyFileSync: typeof node.copyFileSync = refused;
export const createReadStream: typeof node.createReadStream = refused;
export const fdatasync: typeof node.fdatasync = refused;
export const fdatasyncSync: typeof node.fdatasyncSync = refused;
export const fstatSync: typeof node.fstatSync = refused;
export const fsyncSync: typeof node.fsyncSync = refused;
export const ftruncateSync: typeof node.ftruncateSync = refused;
export const lstatSync: typeof node.lstatSync = refused;
export const mkdirSync: typeof node.mkdirSync = refused;
export const mkdtempSync: typeof node.mkdtempSync = refused;
export const openSync: typeof node.openSync = refused;
export const readdirSync: typeof node.readdirSync = refused;
export const readFileSync: typeof node.readFileSync = refused;
export const readlinkSync: typeof node.readlinkSync = refused;
export const readSync: typeof node.readSync = refused;
export const realpathSync: typeof node.realpathSync = refused;
export const renameSync: typeof node.renameSync = refused;
export const rmSync: typeof node.rmSync = refused;
export const statSync: typeof node.statSync = refused;
export const truncateSync: typeof node.truncateSync = refused;
export const unlinkSync: typeof node.unlinkSync = refused;
export const utimes: typeof node.utimes = refused;
export const utimesSync: typeof node.utimesSync = refused;
export const writeFileSync: typeof node.writeFileSync = refused;
export const writeSync: typeof node.writeSync = refused;
export const fsyncInBackground: typeof node.fsyncInBackground = refused;
export const writeInBackground: typeof node.writeInBackground = refused;
