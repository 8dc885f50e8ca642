// Which parts of the library wait for their first use. The core is all that src/index.ts reaches without passing
// through one of them.
import { readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix, resolve } from 'node:path';
import { build } from 'esbuild';

/**
 * By chunk, how the paths of its modules begin. The core must not use their exports while it loads. Command modules
 * need no entry: those that a feature's index.ts imports with `import * as` make a chunk for that feature.
 */
const DEFERRED = {
  acl: ['commands/acl/rules', 'commands/acl/describe', 'commands/acl/denial'],
  cluster: ['commands/cluster/router', 'commands/cluster/membership', 'commands/cluster/channels'],
  sentinel: ['commands/sentinel/watch', 'commands/sentinel/description'],
  info: [
    ...['persistence/info', 'replication/info', 'commands/connection/description', 'commands/acl/refusal-log'],
    ...['commands/tracking/tracking', 'commands/transactions/watches'],
  ],
  lua: [
    'scripting/lua/',
    'scripting/runner',
    'scripting/sandbox',
    'scripting/library-loader',
    'scripting/redis-library',
  ],
  rdb: ['rdb/', 'store/values/', 'testing/snapshots'],
  files: [
    ...['persistence/load', 'persistence/start-up', 'persistence/locks', 'persistence/log-folder'],
    ...['persistence/manifest', 'persistence/dataset-file', 'persistence/command-encoder', 'util/files'],
  ],
  links: ['replication/link', 'replication/replica.', 'replication/full-sync', 'replication/local-expiry'],
  tls: ['net/tls-gate'],
  doubles: ['util/grisu'],
  topologies: ['testing/embedded-cluster', 'testing/sentinel-group'],
};

export const ROOT = 'src/index.ts';
export const COMMAND_IMPORT = /^import \* as (\w+) from '(\..*)';$/gm;

/**
 * `core` is a set of paths. `chunkOf` has the chunk of each module that the core imports from outside itself, and
 * `commandsOf` the names that each command module declares.
 */
export async function planChunks(scratchFolder) {
  const { metafile } = await build({ ...WHOLE, entryPoints: [ROOT], write: false, metafile: true });
  const core = new Set([ROOT]);
  const chunkOf = new Map();
  const commandModules = [];
  for (const importer of core) {
    const folder = posix.dirname(importer);
    const source = importer.endsWith('/index.ts') ? readFileSync(importer, 'utf8') : '';
    const commands = [...source.matchAll(COMMAND_IMPORT)].map((match) => posix.join(folder, match[2]));
    commandModules.push(...commands);
    for (const { path } of metafile.inputs[importer].imports.filter(({ path }) => path.startsWith('src/'))) {
      const chunk = commands.includes(path) ? `${posix.basename(folder)}-commands` : listedChunk(path);
      if (chunk === undefined) core.add(path);
      else chunkOf.set(path, chunk);
    }
  }
  return { core, chunkOf, commandsOf: await declaredNames(commandModules, scratchFolder) };
}

/** The source of a module that exports each of these modules under its path. */
export function gathering(paths) {
  return paths.map((path) => `export * as '${path}' from './${path}';`).join('\n');
}

const WHOLE = { bundle: true, platform: 'node' };

function listedChunk(path) {
  return Object.keys(DEFERRED).find((chunk) => DEFERRED[chunk].some((start) => path.startsWith(`src/${start}`)));
}

/** Some declarations are computed, so the way to learn their names is to run the modules. */
async function declaredNames(paths, scratchFolder) {
  const outfile = resolve(scratchFolder, 'commands.cjs');
  await build({ ...WHOLE, stdin: { contents: gathering(paths), resolveDir: '.' }, outfile });
  const modules = createRequire(import.meta.url)(outfile);
  rmSync(outfile);
  return new Map(paths.map((path) => [path, Object.values(modules[path]).map(({ name }) => name)]));
}
