/** Where scripting meets emulation: what a script is told of its server, and the scripts that are cached. */
import type { Slice } from '../../util/bytes/slice.ts';
import { REDIS_VERSION, VALKEY_VERSION } from '../../util/version.ts';

export interface LuaNames {
  /** Further globals that name the `redis` table. */
  readonly aliases: readonly string[];
  /** The constants in it that identify the server. */
  readonly constants: Readonly<Record<string, string | number>>;
  /** Globals, and members such as `redis.acl_check_cmd`, that scripts do not get. */
  readonly missing: readonly string[];
}

export const VALKEY_CONSTANTS = { SERVER_NAME: 'valkey', ...versionConstants('VALKEY', VALKEY_VERSION) };

/** What any server offers. A stored library falls back on these, so that it loads whichever server it was written for. */
export const EVERY_LUA_NAME: LuaNames = {
  aliases: ['server'],
  constants: { ...versionConstants('REDIS', REDIS_VERSION), ...VALKEY_CONSTANTS },
  missing: [],
};

export function versionConstants(product: string, version: string): LuaNames['constants'] {
  const packed = version.split('.').reduce((number, part) => number * 256 + Number(part), 0);
  return { [`${product}_VERSION`]: version, [`${product}_VERSION_NUM`]: packed };
}

export class LuaDialect {
  names: LuaNames = { aliases: [], constants: versionConstants('REDIS', REDIS_VERSION), missing: [] };
  /** The error of `redis.call` for a command that does not exist. */
  unknownCommand = 'ERR Unknown Redis command called from script';
}

export class CachedScripts {
  sourceOf: (sha: Slice) => Slice | undefined = () => undefined;
}
