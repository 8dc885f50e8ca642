// Builds the library as a small core and chunks that are loaded on first use, since most of the time that a bundle
// takes to load is V8 reading code that never runs. The source knows nothing of this: its imports are all static.
//
// esbuild splits only ES modules, and Jest can load only CommonJS. So the first step cuts the imports that
// chunk-plan.mjs defers and lets esbuild split the rest, and the second turns each piece into CommonJS for chunk-loader.cjs.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, posix, relative, sep } from 'node:path';
import { build, transform } from 'esbuild';
import { COMMAND_IMPORT, gathering, isDeferred, planChunks, ROOT } from './chunk-plan.mjs';

// minifySyntax inlines constants, which V8 would otherwise load from a variable in every hot loop.
export const BUNDLING = { bundle: true, platform: 'node', target: 'node20', packages: 'external', minifySyntax: true };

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
  mkdirSync(join(folder, 'chunks'), { recursive: true });
  for (const [name, text] of pieces) {
    const maker = await toMaker(text, fileOf);
    if (name === fileOf('index')) {
      const loader = readFileSync(new URL('chunk-loader.cjs', import.meta.url), 'utf8');
      writeFileSync(join(folder, 'index.cjs'), `${loader}\nmodule.exports = ${maker}(chunks);\n`);
    } else {
      writeFileSync(join(folder, 'chunks', `${name}.cjs`), `'use strict';\nmodule.exports = ${maker};\n`);
    }
  }
}

function cutImports(bundler, { chunkOf, commandsOf }) {
  const sourcePath = (path) => relative('.', path).replaceAll(sep, '/');
  const target = (importer, path) => posix.join(posix.dirname(sourcePath(importer)), path);

  bundler.onResolve({ filter: /^chunk:/ }, ({ path }) => ({ path: path.slice('chunk:'.length), namespace: 'chunk' }));
  bundler.onLoad({ filter: /./, namespace: 'chunk' }, ({ path: name }) => {
    const modules = [...chunkOf.keys()].filter((path) => chunkOf.get(path) === name);
    // esbuild groups files by the entries that reach them. As all reach the core, it stays in one piece.
    const contents = name === 'index' ? `export * from './${ROOT}';` : `import './${ROOT}';\n${gathering(modules)}`;
    return { contents, resolveDir: '.' };
  });

  bundler.onResolve({ filter: /^\./, namespace: 'file' }, ({ importer, path }) => {
    const module = target(importer, path);
    if (!isDeferred(sourcePath(importer), module)) return undefined;
    return { path: `chunk:${chunkOf.get(module)}:${module}`, external: true };
  });

  bundler.onLoad({ filter: /index\.ts$/, namespace: 'file' }, ({ path }) => {
    const contents = readFileSync(path, 'utf8').replace(COMMAND_IMPORT, (line, local, from) => {
      const module = target(path, from);
      if (!commandsOf.has(module)) return line;
      const names = commandsOf.get(module).join(' ');
      return `const ${local} = $chunks.commands('chunk:${chunkOf.get(module)}', '${module}', '${names}');`;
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
      exported = names.replace(/(\S+) as ([^\s,]+)/g, '$2: $1').replace(/\s+/g, ' ');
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
