// Which parts of the library wait for their first use. The core is all that src/index.ts reaches without passing
// through one of them.
import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix, resolve } from 'node:path';
import { build } from 'esbuild';

/**
 * By chunk, how the paths of its modules begin. An import of one of them from outside its chunk loads nothing until
 * the imported name is used. What they import in turn, if it is neither listed nor in the core, is loaded with them.
 */
const DEFERRED = {
  options: ['config/options', 'config/sections/', 'config/kinds', 'config/special-kinds', 'config/lines'],
  info: [
    ...['commands/server/info', 'commands/memory/report', 'commands/acl/refusal-log', 'commands/operator/slow-log'],
    ...['commands/tracking/tracking', 'commands/transactions/watches'],
    ...['persistence/info', 'persistence/persistence', 'persistence/dump-file', 'persistence/append-log'],
    'persistence/temporary-folder',
    ...['replication/info', 'replication/replication', 'replication/failover', 'replication/history'],
    ...['scripting/info', 'scripting/script-cache', 'scripting/function-registry'],
  ],
  // What nearly every client needs. Each file costs as much to open as several kilobytes to read, so the small pieces
  // that chunks share are here too. Every chunk imports all of these directly, which keeps them in one file.
  common: [
    ...['store/keyspace', 'store/stored-key', 'structures/arena', 'scripting/flags', 'commands/operator/redaction'],
    ...['engine/blocking', 'engine/housekeeping', 'engine/latency-events', 'engine/pubsub', 'engine/snapshots'],
    ...['engine/categories', 'engine/help', 'engine/key-specs', 'engine/protection'],
    ...['util/double', 'util/errors', 'util/glob', 'util/int64', 'util/long-double', 'util/split-words'],
    ...['deadline', 'increments', 'string-limit', 'string-range'].map((name) => `commands/shared/${name}`),
  ],
  lua: [
    ...['scripting/lua', 'scripting/runner', 'scripting/sandbox', 'scripting/bridge', 'scripting/reply-to-lua'],
    ...['scripting/library-loader', 'scripting/redis-library'],
  ],
  rdb: ['rdb/', 'testing/snapshots'],
  files: [
    ...['persistence/load', 'persistence/start-up', 'persistence/locks', 'persistence/log-folder'],
    ...['persistence/manifest', 'persistence/dataset-file', 'persistence/command-encoder', 'util/files'],
    ...['persistence/provenance', 'persistence/log-claim'],
  ],
  links: ['replication/link', 'replication/replica.', 'replication/full-sync', 'replication/local-expiry'],
  pause: ['engine/pause'],
  acl: ['commands/acl/sources', 'commands/acl/denial', 'commands/acl/enforcement'],
  faults: ['testing/faults'],
  eviction: ['commands/memory/cap'],
  'connection-commands': ['commands/connection/description'],
  doubles: ['util/grisu'],
  tls: ['net/tls-gate'],
  call: ['testing/embedded-client'],
  cluster: ['commands/cluster/router', 'commands/cluster/membership', 'commands/cluster/channels'],
  sentinel: ['commands/sentinel/'],
  topologies: ['testing/embedded-cluster', 'testing/sentinel-group'],
};

export const COMMON = DEFERRED.common.map((name) => `src/${name}.ts`);

/** Command modules need no entry above: each feature's make a chunk. But a session begins with these. */
const CORE_COMMANDS = ['src/commands/connection/session.ts'];

/** These export only plain data that is the same everywhere. Their values take the place of their code and imports. */
const PRECOMPUTED = ['src/config/defaults.ts', 'src/util/version.ts'];

export const ROOT = 'src/index.ts';
/** How a feature's index.ts imports a command module. */
export const COMMAND_IMPORT = /^import \* as (\w+) from '(\..*)';$/gm;
const ONE_FILE = { bundle: true, platform: 'node' };

/**
 * `chunkOf` has each module that a chunk must export, `commandsOf` each command module's declarations, and `valuesOf`
 * the exports of each precomputed module. `isDeferred` says which imports wait.
 */
export async function planChunks(scratchFolder) {
  const { metafile } = await build({ ...ONE_FILE, entryPoints: [ROOT], write: false, metafile: true });
  const chunkOf = new Map();
  const commandModules = [];
  for (const importer of Object.keys(metafile.inputs)) {
    if (!importer.endsWith('/index.ts')) continue;
    const folder = posix.dirname(importer);
    for (const [, , from] of readFileSync(importer, 'utf8').matchAll(COMMAND_IMPORT)) {
      const path = posix.join(folder, from);
      commandModules.push(path);
      if (!CORE_COMMANDS.includes(path)) chunkOf.set(path, listedChunk(path) ?? `${posix.basename(folder)}-commands`);
    }
  }
  const core = new Set([ROOT]);
  for (const importer of core) {
    if (PRECOMPUTED.includes(importer)) continue;
    for (const { path, external } of metafile.inputs[importer].imports) {
      if (!external && !chunkOf.has(path) && listedChunk(path) === undefined) core.add(path);
    }
  }
  const isDeferred = (importer, path) =>
    COMMON.includes(path) ? core.has(importer) : ![undefined, listedChunk(importer)].includes(listedChunk(path));
  for (const [importer, { imports }] of Object.entries(metafile.inputs)) {
    for (const { path } of imports) if (isDeferred(importer, path)) chunkOf.set(path, listedChunk(path));
  }
  // Some declarations are computed, so the way to learn their names is to run the modules.
  const modules = await run([...commandModules, ...PRECOMPUTED], scratchFolder);
  return {
    chunkOf,
    isDeferred,
    commandsOf: new Map(commandModules.map((path) => [path, modules[path]])),
    valuesOf: new Map(PRECOMPUTED.map((path) => [path, modules[path]])),
  };
}

/** The source of a module that exports each of these modules under its path. */
export function gathering(paths) {
  return paths.map((path) => `export * as '${path}' from './${path}';`).join('\n');
}

function listedChunk(path) {
  return Object.keys(DEFERRED).find((chunk) => DEFERRED[chunk].some((start) => path.startsWith(`src/${start}`)));
}

async function run(paths, scratchFolder) {
  const outfile = resolve(scratchFolder, 'planning.cjs');
  await build({ ...ONE_FILE, stdin: { contents: gathering(paths), resolveDir: '.' }, outfile });
  const modules = createRequire(import.meta.url)(outfile);
  rmSync(outfile);
  return modules;
}
