// Builds the library as a small core and chunks that load on first use, since most of the time that a bundle takes to
// load is V8 parsing code that never runs.
//
// esbuild splits only ES modules, and Jest can load only CommonJS. So split.mjs makes the chunks, and here each is
// bundled again as CommonJS, with a generated stub in the place of each chunk and each boundary that it imports.
//
// A chunk's file exports a function that makes the chunk, and the core keeps the results. Left to `require`, a chunk
// first needed after jest.resetModules() would be joined to a second copy of the core.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { BUNDLING, LAZY, split } from './split.mjs';

export { BUNDLING };

const LOADER = `const made = new Map();
function $load(name, open) {
  if (!made.has(name)) made.set(name, open()($load));
  return made.get(name);
}`;
/** Where the main entry keeps its loader for the other entries. */
const LOADER_KEY = "Symbol.for('resplica.load')";

/** `entries` has each entry point's source by its file name, the main one first. Gives each file's source files. */
export async function buildLibrary(folder, entries) {
  const [[main, mainSource], ...others] = Object.entries(entries);
  const { chunks, homes } = await split(Object.values(entries));
  const core = [...chunks.keys()].find((name) => chunks.get(name).files.includes(mainSource));
  const linker = new Linker(chunks, homes, core);
  const contents = new Map();
  const write = (file, lines, chunk) => {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), `${lines.join('\n')}\n`);
    contents.set(file, chunks.get(chunk)?.files ?? []);
  };
  const writeCommonJs = async (file, source, head, chunk, tail = []) => {
    const home = homes.get(source);
    const exported = `module.exports = { ...${await linker.factory(home, './chunks')}($load) };`;
    write(file, ["'use strict';", ...head, exported, ...tail], chunk);
    const names = chunks.get(home).exports.map((name, i) => [`${name}: _${i}`, `_${i} as ${name}`]);
    write(`${basename(file, '.cjs')}.mjs`, [
      `import entry from './${file}';`,
      `const { ${names.map(([taken]) => taken).join(', ')} } = entry;`,
      `export { ${names.map(([, given]) => given).join(', ')} };`,
    ]);
  };

  await writeCommonJs(
    main,
    mainSource,
    [LOADER, `made.set('${core}', ${await linker.factory(core, './chunks')}($load));`],
    core,
    [`Object.defineProperty(module.exports, ${LOADER_KEY}, { value: $load });`],
  );
  for (const [file, source] of others) {
    const home = homes.get(source);
    if (file.endsWith('.mjs')) write(file, await linker.esModule(home, main), home);
    else await writeCommonJs(file, source, [`const $load = require('./${main}')[${LOADER_KEY}];`], home);
  }
  const inEntries = [core, ...Object.values(entries).map((source) => homes.get(source))];
  const rest = [...chunks.keys()].filter((name) => !inEntries.includes(name));
  const factories = await Promise.all(rest.map((name) => linker.factory(name, '.')));
  for (const [i, name] of rest.entries()) {
    write(`chunks/${name}.cjs`, ["'use strict';", `module.exports = ${factories[i]};`], name);
  }
  return contents;
}

class Linker {
  constructor(chunks, homes, core) {
    Object.assign(this, { chunks, homes, core });
  }

  /** The source of a function that takes the loader and returns the chunk's exports. `folder` has the other chunks. */
  async factory(name, folder) {
    const names = this.chunks.get(name).exports.map((each, i) => [JSON.stringify(each), `_${i}`]);
    const entry = [
      `import { ${names.map(([key, local]) => `${key} as ${local}`)} } from 'self';`,
      // Without a prototype, V8 makes the object a dictionary, and needs no hidden class for each name.
      `$exports = { __proto__: null, ${names.map(([key, local]) => `${key}: ${local}`)} };`,
    ];
    const code = await this.bundle(name, folder, entry.join('\n'), { format: 'cjs' });
    // The parentheses tell V8 to compile the function at once, instead of parsing it twice.
    return `(function ($load) {\nvar $exports;\n${code}return $exports;\n})`;
  }

  /** The lines of an entry point that stays an ES module. */
  async esModule(name, main) {
    const hasDefault = this.chunks.get(name).exports.includes('default');
    const entry = `export * from 'self';${hasDefault ? "export { default } from 'self';" : ''}`;
    return [
      "import { createRequire as $createRequire } from 'node:module';",
      `import $main from './${main}';`,
      `const require = $createRequire(import.meta.url), $load = $main[${LOADER_KEY}];`,
      await this.bundle(name, './chunks', entry, { format: 'esm', minifyIdentifiers: false }),
    ];
  }

  async bundle(name, folder, entry, options) {
    const sourceOf = (path) => {
      if (path === 'self') return this.chunks.get(name).code;
      if (path.startsWith(LAZY)) return this.boundaryStub(path.slice(LAZY.length), folder);
      return this.chunkStub(basename(path, '.js'), folder);
    };
    const stubs = (bundler) => {
      bundler.onResolve({ filter: /\.cjs$/ }, () => ({ external: true }));
      bundler.onResolve({ filter: /^(self$|lazy:|\.\/)/ }, ({ path }) => ({ path, namespace: 'stub' }));
      bundler.onLoad({ filter: /./, namespace: 'stub' }, ({ path }) => ({ contents: sourceOf(path), resolveDir: '.' }));
    };
    const { outputFiles } = await build({
      ...BUNDLING,
      stdin: { contents: entry },
      // Identifiers keep their names, for stack traces.
      minifyWhitespace: true,
      lineLimit: 160,
      write: false,
      plugins: [{ name: 'stubs', setup: stubs }],
      ...options,
    });
    return outputFiles[0].text;
  }

  /** An expression for a chunk's exports. Its path is a literal, so that bundlers can follow it. */
  load(name, folder) {
    return name === this.core ? `$load('${name}')` : `$load('${name}', () => require('${folder}/${name}.cjs'))`;
  }

  /** What one chunk takes from another is copied into a variable, so a call costs what it would in one bundle. */
  chunkStub(name, folder) {
    const copy = (each) => `export const ${each} = /* @__PURE__ */ (() => chunk.${each})();`;
    return [`const chunk = ${this.load(name, folder)};`, ...this.chunks.get(name).exports.map(copy)].join('\n');
  }

  /** Each name is a getter, and the first that is read loads the chunk. */
  boundaryStub(path, folder) {
    const home = this.homes.get(path);
    const keys = this.chunks.get(home).exports.filter((key) => key.startsWith(`${path}#`));
    const getters = keys.map((key) => `get ${key.slice(path.length + 1)}() { return open()['${key}']; }`);
    return `let chunk; const open = () => (chunk ??= ${this.load(home, folder)}); module.exports = { ${getters} };`;
  }
}
