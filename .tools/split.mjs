// The first half of the library's build: it splits the source into chunks, as ES modules, at the boundaries that the
// source shows. A boundary is a file named `*.lazy.ts`. The core is all that the main entry reaches without passing one.
import { basename, dirname, relative, sep } from 'node:path';
import { inspect } from 'node:util';
import { build } from 'esbuild';

// minifySyntax inlines constants, which V8 would otherwise load from a variable in every hot loop.
export const BUNDLING = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  packages: 'external',
  minifySyntax: true,
  // Removes the assertions of src/util/assert.ts.
  define: { 'globalThis.RESPLICA_DEBUG': 'false' },
};

/** How an import of a boundary is spelled in a chunk: this, and then the boundary's path. */
export const LAZY = 'lazy:';

/**
 * Opening a file takes as long as parsing several kilobytes, so what nearly every client needs is kept together. The
 * files whose paths end in one of these ways form one chunk, and another chunk that needs any part of it loads it whole.
 */
const JOINT = {
  common: ['/common.lazy.ts', '/strings/commands.lazy.ts', '/connection/connection.lazy.ts'],
  info: ['/info.lazy.ts'],
  // The small files that the collections' commands share, each of which would be a chunk of its own.
  collections: [
    ...['/structures/listpack.ts', '/store/plain.ts', '/store/digest.ts', '/engine/timeouts.ts', '/numbers/printf.ts'],
    ...['counts', 'indexes', 'late-reply', 'pops', 'sampling', 'scan'].map((name) => `/commands/shared/${name}.ts`),
  ],
};

/** These export only plain data that is the same everywhere. Their values take the place of their code and imports. */
const PRECOMPUTED = ['src/config/defaults.ts', 'src/util/version.ts'];

const jointOf = (path) => Object.keys(JOINT).find((name) => JOINT[name].some((ending) => path.endsWith(ending)));
const isBoundary = (path) => path.endsWith('.lazy.ts');
const sourcePath = (path) => relative('.', path).replaceAll(sep, '/');

/**
 * `sources` are the entry points, the main one first. Gives the chunks by file name, and for each entry point and
 * each boundary the chunk that exports it. A chunk exports a boundary's names after its `prefixOf`.
 */
export async function split(sources) {
  const precomputed = await precompute();
  const { imports, exports } = await survey(sources, precomputed);
  const reach = (roots) => {
    const files = new Set(roots);
    for (const file of files) for (const each of imports.get(file)) if (!isBoundary(each)) files.add(each);
    return files;
  };

  const groups = new Map([
    ...Object.keys(JOINT).map((name) => [name, []]),
    ...sources.map((source) => [source, [source]]),
  ]);
  for (const path of imports.keys()) {
    const name = jointOf(path);
    if (name !== undefined) groups.get(name).push(path);
    else if (isBoundary(path)) groups.set(path, [path]);
  }

  // esbuild puts two files in one chunk if the same entries reach them. So that the core and the joint chunks stay in
  // one piece each, an entry that reaches a part of one imports all of it.
  const taken = reach([sources[0]]);
  const joint = Object.keys(JOINT).map((name) => {
    const files = [...reach(groups.get(name))].filter((file) => !taken.has(file));
    for (const file of files) taken.add(file);
    return { roots: groups.get(name), files };
  });
  const entryOf = (paths) => {
    const roots = [...paths];
    for (const { roots: more, files } of joint.toReversed()) {
      const reached = reach(roots);
      if (files.some((file) => reached.has(file))) roots.unshift(...more);
    }
    const exported = (path) =>
      exports.get(path).map((name) => (isBoundary(path) ? `${name} as '${prefixOf(path)}${name}'` : name));
    return [
      ...[sources[0], ...roots].map((path) => `import './${path}';`),
      ...paths.filter((path) => exports.has(path)).map((path) => `export { ${exported(path)} } from './${path}';`),
    ].join('\n');
  };

  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    format: 'esm',
    splitting: true,
    entryPoints: [...groups.keys()].map((name) => ({ in: `group:${name}`, out: fileNameOf(name) })),
    // With a hash in each name, a process that outlives an upgrade cannot mix the chunks of two versions.
    entryNames: '[name].[hash]',
    chunkNames: 'shared.[hash]',
    outdir: '.',
    write: false,
    metafile: true,
    plugins: [precomputed, IMPORT_PACKAGES, cutAtBoundaries((name) => entryOf(groups.get(name)))],
  });

  const chunks = new Map();
  const homes = new Map();
  for (const { path, text } of outputFiles) {
    const name = basename(path, '.js');
    const { entryPoint, inputs, exports: names } = metafile.outputs[basename(path)];
    chunks.set(name, { code: text, exports: names, files: Object.keys(inputs) });
    for (const member of groups.get(entryPoint?.slice('group:'.length)) ?? []) homes.set(member, name);
  }
  return { chunks, homes };
}

/** Keeps the names of two boundaries apart in a joint chunk. */
export function prefixOf(boundary) {
  return jointOf(boundary) === undefined ? '' : `${basename(dirname(boundary))}#`;
}

/** What each source file imports, and what each entry point and each boundary exports. */
async function survey(sources, plugin) {
  const options = {
    ...BUNDLING,
    format: 'esm',
    splitting: true,
    outdir: '.',
    write: false,
    metafile: true,
    plugins: [plugin],
  };
  const { inputs } = (await build({ ...options, entryPoints: sources })).metafile;
  const roots = [...sources, ...Object.keys(inputs).filter(isBoundary)];
  const { outputs } = (await build({ ...options, entryPoints: roots, entryNames: '[hash]' })).metafile;
  const bundled = (file) => file.imports.filter(({ external }) => !external).map(({ path }) => path);
  return {
    imports: new Map(Object.entries(inputs).map(([path, file]) => [path, bundled(file)])),
    exports: new Map(
      roots.map((root) => [root, Object.values(outputs).find((out) => out.entryPoint === root).exports]),
    ),
  };
}

/** A plugin that gives each precomputed file as literals. */
async function precompute() {
  const literals = new Map();
  for (const path of PRECOMPUTED) {
    const { outputFiles } = await build({ ...BUNDLING, format: 'esm', entryPoints: [path], write: false });
    const values = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
    const inFull = { depth: null, maxArrayLength: null, maxStringLength: null };
    const lines = Object.entries(values).map(([name, value]) => `export const ${name} = ${inspect(value, inFull)};`);
    literals.set(path, { contents: lines.join('\n') });
  }
  const setup = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/, namespace: 'file' }, ({ path }) => literals.get(sourcePath(path)));
  return { name: 'precomputed', setup };
}

/**
 * An ES module has no `require`, so a package that the source requires is imported, and loads with its chunk. One that
 * was compiled from an ES module may have no default export.
 */
const IMPORT_PACKAGES = {
  name: 'import-packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/, namespace: 'file' }, ({ path, kind }) =>
      kind === 'require-call' ? { path, namespace: 'package' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'package' }, ({ path }) => ({
      contents: `import * as exported from '${path}'; module.exports = exported.default ?? exported;`,
      resolveDir: '.',
    }));
  },
};

function cutAtBoundaries(entryOf) {
  return {
    name: 'boundaries',
    setup(bundler) {
      bundler.onResolve({ filter: /^group:/ }, ({ path }) => ({
        path: path.slice('group:'.length),
        namespace: 'group',
      }));
      bundler.onLoad({ filter: /./, namespace: 'group' }, ({ path }) => ({ contents: entryOf(path), resolveDir: '.' }));
      bundler.onResolve({ filter: /\.lazy\.ts$/, namespace: 'file' }, ({ path, resolveDir }) => ({
        path: LAZY + sourcePath(`${resolveDir}/${path}`),
        external: true,
        sideEffects: false,
      }));
    },
  };
}

/** `src/commands/hashes/commands.lazy.ts` is `commands-hashes-commands`. */
function fileNameOf(path) {
  return path
    .split('.')[0]
    .split('/')
    .filter((part) => part !== 'src')
    .join('-');
}
