// Builds the library as a small core and chunks that are loaded on first use, since most of the time that a bundle
// takes to load is V8 reading code that never runs. The source knows nothing of this: its imports are all static.
//
// esbuild splits only ES modules, and Jest can load only CommonJS. So the first step cuts the imports that
// chunk-plan.mjs defers and lets esbuild split the rest, and the second turns each piece into CommonJS for chunk-loader.cjs.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, posix, relative, sep } from 'node:path';
import { inspect } from 'node:util';
import { build, transform } from 'esbuild';
import { COMMAND_IMPORT, COMMON, gathering, planChunks, ROOT } from './chunk-plan.mjs';

// minifySyntax inlines constants, which V8 would otherwise load from a variable in every hot loop.
export const BUNDLING = { bundle: true, platform: 'node', target: 'node20', packages: 'external', minifySyntax: true };

/** How a feature's index.ts lists its command modules. Those of each chunk become a family of their own. */
const FAMILY = /\bfamily\(('[\w-]+'), ([\w, ]+)\)/g;
const IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null };

export async function buildLibrary(folder) {
  const plan = await planChunks(folder);
  const { outputFiles } = await build({
    ...BUNDLING,
    format: 'esm',
    splitting: true,
    entryPoints: ['index', ...new Set(plan.chunkOf.values())].map((name) => ({ in: `chunk:${name}`, out: name })),
    // With a hash in each name, a process that outlives an upgrade cannot mix the chunks of two versions.
    entryNames: '[name].[hash]',
    chunkNames: 'shared.[hash]',
    outdir: folder,
    write: false,
    plugins: [{ name: 'chunks', setup: (bundler) => cutImports(bundler, plan) }],
  });
  const pieces = new Map(outputFiles.map(({ path, text }) => [basename(path, '.js'), text]));
  const fileOf = (chunk) => [...pieces.keys()].find((name) => name.startsWith(`${chunk}.`));
  const makerOf = (name) => toMaker(pieces.get(name), fileOf);
  // The entry is no more than an import of the core. They go into one file, since each file takes time to find.
  const entry = fileOf('index');
  const [, core] = pieces.get(entry).match(/ from "\.\/(.*)\.js"/);
  const index = [
    readFileSync(new URL('chunk-loader.cjs', import.meta.url), 'utf8'),
    `made.set('${core}', ${await makerOf(core)}(chunks));`,
    `module.exports = { ...${await makerOf(entry)}(chunks) };\n`,
  ];
  mkdirSync(join(folder, 'chunks'), { recursive: true });
  writeFileSync(join(folder, 'index.cjs'), index.join('\n'));
  for (const name of pieces.keys()) {
    if (name === entry || name === core) continue;
    writeFileSync(join(folder, 'chunks', `${name}.cjs`), `'use strict';\nmodule.exports = ${await makerOf(name)};\n`);
  }
}

function cutImports(bundler, { chunkOf, commandsOf, isDeferred, valuesOf }) {
  const sourcePath = (path) => relative('.', path).replaceAll(sep, '/');
  const target = (importer, path) => posix.join(posix.dirname(sourcePath(importer)), path);

  bundler.onResolve({ filter: /^chunk:/ }, ({ path }) => ({ path: path.slice('chunk:'.length), namespace: 'chunk' }));
  bundler.onLoad({ filter: /./, namespace: 'chunk' }, ({ path: name }) => {
    if (name === 'index') return { contents: `export * from './${ROOT}';`, resolveDir: '.' };
    const modules = [...chunkOf.keys()].filter((path) => chunkOf.get(path) === name);
    const declarations = modules.flatMap((path) =>
      Object.entries(commandsOf.get(path) ?? {}).map(
        ([key, { name }]) => `export { ${key} as '${name}' } from './${path}';`,
      ),
    );
    const contents = [
      // esbuild groups files by the entries that reach them. As all reach the core, it stays in one piece.
      ...[ROOT, ...COMMON].map((path) => `import './${path}';`),
      gathering(modules.filter((path) => !commandsOf.has(path))),
      ...declarations,
    ].join('\n');
    return { contents, resolveDir: '.' };
  });

  bundler.onResolve({ filter: /^\./, namespace: 'file' }, ({ importer, path }) => {
    const module = target(importer, path);
    if (!isDeferred(sourcePath(importer), module)) return undefined;
    return { path: `chunk:${chunkOf.get(module)}:${module}`, external: true };
  });

  bundler.onLoad({ filter: /\.ts$/, namespace: 'file' }, ({ path }) => {
    const values = valuesOf.get(sourcePath(path));
    const declare = ([name, value]) => `export const ${name} = ${inspect(value, IN_FULL)};`;
    return values && { contents: Object.entries(values).map(declare).join('\n') };
  });

  bundler.onLoad({ filter: /index\.ts$/, namespace: 'file' }, ({ path }) => {
    const deferred = new Map();
    const contents = readFileSync(path, 'utf8')
      .replace(COMMAND_IMPORT, (line, local, from) => {
        const module = target(path, from);
        if (!commandsOf.has(module)) return line;
        // An object is quicker to make than a module's namespace, which has a getter for each export.
        const keys = Object.keys(commandsOf.get(module));
        if (!chunkOf.has(module)) return `import { ${keys} } from '${from}'; const ${local} = { ${keys} };`;
        deferred.set(local, module);
        return '';
      })
      .replace(FAMILY, (_, group, list) => {
        const locals = list.split(', ');
        const modules = locals.flatMap((local) => deferred.get(local) ?? []);
        const standIns = [...new Set(modules.map((module) => chunkOf.get(module)))].map((chunk) => {
          const names = modules
            .filter((module) => chunkOf.get(module) === chunk)
            .flatMap((module) => Object.values(commandsOf.get(module)).map(({ name }) => name));
          return `$chunks.family(${group}, 'chunk:${chunk}', '${names.join(' ')}')`;
        });
        const resident = locals.filter((local) => !deferred.has(local));
        return [...(resident.length > 0 ? [`family(${group}, ${resident})`] : []), ...standIns].join(', ');
      });
    return { contents, loader: 'ts' };
  });
}

/**
 * From an ES module that esbuild wrote, the source of a function that takes the loader and returns the exports. What
 * one piece takes from another becomes a constant, so that a call between them costs what it would in one bundle.
 */
async function toMaker(esm, fileOf) {
  let exported = '';
  const linked = esm
    .replace(/^import (?:(\{[^}]*\}) from )?"\.\/(.*)\.js";$/gm, (_, names = '{}', file) => {
      return `const ${names.replaceAll(' as ', ': ')} = $chunks.load("${file}");`;
    })
    .replace(/^export (\{[^}]*\});\n$/m, (_, names) => {
      // Without a prototype, V8 makes it a dictionary, and spares itself a hidden class for each name.
      exported = names
        .replace(/(\S+) as ([^\s,]+)/g, '$2: $1')
        .replace(/\s+/g, ' ')
        .replace('{', '{ __proto__: null,');
      return '';
    });
  const { code } = await transform(withClassNames(linked), { format: 'cjs', platform: 'node' });
  const body = code
    .replace(/require\("chunk:([\w-]+):(.*?)"\)/g, '$chunks.module("chunk:$1","$2")')
    .replace(/"chunk:([\w-]+)"/g, (_, chunk) => `"${fileOf(chunk)}"`);
  // In a script, esbuild shortens only local names. Functions, classes and methods keep theirs for stack traces.
  const wrapped = await transform(body, { minify: true, lineLimit: 160 });
  // The parentheses tell V8 to compile the function at once, instead of reading it twice.
  return `(function ($chunks) {\n${wrapped.code}return ${exported};\n})`;
}

/** esbuild writes a class that mentions itself as `A = class _A`, and `_A` would count as a local name. */
function withClassNames(code) {
  const renamed = new Set([...code.matchAll(/ = class (_\w+)/g)].map((match) => match[1]));
  return code
    .replace(/ = class _\w+/g, ' = class')
    .replace(/\b_\w+/g, (name) => (renamed.has(name) ? name.slice(1) : name));
}
