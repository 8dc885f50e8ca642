import type * as node from '../fs-promises.ts';
import { noFiles } from './missing.ts';

export const fsPromises = new Proxy({} as typeof node.fsPromises, { get: () => noFiles });
