/**
 * How code inside a test finds its file's server. Runners evaluate modules afresh, Jest in a sandbox, so the server is
 * kept on the global object. This file imports no code, so a test file loads it quickly.
 */
import type { ServerControls } from '../api.ts';

export interface CurrentFile {
  readonly redis: ServerControls;
  /** Has the clock follow the test's `Date` from now on, unless the options set the time. */
  followDate(): void;
  /** The client is disconnected when the file ends. */
  adopt(client: { disconnect(): void }): void;
}

const KEY = Symbol.for('resplica.file');

export function setCurrentFile(realm: object, file: CurrentFile): void {
  Reflect.set(realm, KEY, file);
}

export function findCurrentFile(): CurrentFile | undefined {
  return Reflect.get(globalThis, KEY);
}

export function currentFile(): CurrentFile {
  const file = findCurrentFile();
  if (file !== undefined) return file;
  throw new Error(`resplica has started no server for this test file. Add the line for your runner:
  Jest       preset: 'resplica' (and list what needs Redis under setupFilesAfterEnv, not setupFiles)
  Vitest     setupFiles: ['resplica/vitest']
  node:test  node --import resplica/node-test --test`);
}

/** Stands for the server of whichever file is running. Without isolation, a module that holds it outlives its file. */
export function currentServer(): ServerControls {
  return new Proxy({} as ServerControls, {
    has: (_, name) => name in currentFile().redis,
    get(spies, name) {
      if (Object.hasOwn(spies, name)) return Reflect.get(spies, name);
      const { redis } = currentFile();
      const value: unknown = Reflect.get(redis, name);
      return typeof value === 'function' ? value.bind(redis) : value;
    },
  });
}
