// Builds the library as a small core and chunks that load on first use, since most of the time that a bundle takes to
// load is V8 parsing code that never runs.
//
// esbuild splits only ES modules, and Jest can load only CommonJS. So split.mjs makes the chunks, and here each becomes
// a CommonJS factory: a function that takes the loader and returns the chunk's exports. chunk-loader.cjs calls them.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { build, transform } from 'esbuild';
import { withPage } from './page.mjs';
import { BUNDLING, LAZY, prefixOf, split } from './split.mjs';

/** Where the main entry keeps its loader for the other entries. */
const LOADER_KEY = "Symbol.for('resplica.loader')";

/** `entries` has each entry point's source by its file name, the main one first. Gives each file's source files. */
export async function buildLibrary(folder, entries) {
  const [[main, mainSource], ...others] = Object.entries(entries);
  const { chunks, homes } = await split(Object.values(entries));
  const core = [...chunks.keys()].find((name) => chunks.get(name).files.includes(mainSource));
  const linker = new Linker(chunks, homes, core);
  const sources = new Map();
  const write = (file, lines, chunk) => {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), `${lines.join('\n')}\n`);
    sources.set(file, chunks.get(chunk)?.files ?? []);
  };
  const writeCommonJs = async (file, home, head, target) => {
    const exported = `module.exports = Object.assign(${target}, ${await linker.factory(home, './chunks')}($loader));`;
    write(file, [...head, exported], file === main ? core : home);
    write(`${basename(file, '.cjs')}.mjs`, [`import entry from './${file}';`, ...reexports(chunks.get(home), 'entry')]);
  };

  const loader = readFileSync(new URL('chunk-loader.cjs', import.meta.url), 'utf8');
  const loadCore = `made.set('${keyOf(core)}', ${await linker.factory(core, './chunks')}($loader));`;
  const holder = `Object.defineProperty({}, ${LOADER_KEY}, { value: $loader })`;
  await writeCommonJs(main, homes.get(mainSource), [loader, loadCore], holder);
  for (const [file, source] of others) {
    const home = homes.get(source);
    const head = ["'use strict';", `const $loader = require('./${main}')[${LOADER_KEY}];`];
    if (file.endsWith('.mjs')) write(file, await linker.esModule(home, main), home);
    else await writeCommonJs(file, home, head, '{}');
  }

  const inEntries = [core, ...Object.values(entries).map((source) => homes.get(source))];
  const writeChunk = async (name) =>
    write(`chunks/${name}.cjs`, ["'use strict';", `module.exports = ${await linker.factory(name, '.')};`], name);
  await Promise.all([...chunks.keys()].filter((name) => !inEntries.includes(name)).map(writeChunk));
  return sources;
}

/** The lines of an ES module that exports what `object` holds of the chunk. */
function reexports({ exports }, object) {
  return [
    `const { ${exports.map((name, i) => `${name}: _${i}`).join(', ')} } = ${object};`,
    `export { ${exports.map((name, i) => `_${i} as ${name}`).join(', ')} };`,
  ];
}

/** A bundle that esbuild makes as an ES module has no `require` for Node's own modules. Before 20.16, Node has only that. */
function requirePackage(id) {
  return id.startsWith('node:') ? `process.getBuiltinModule?.('${id}') ?? require('${id}')` : `require('${id}')`;
}

/** The loader knows a chunk by the hash that ends its name. */
export function keyOf(chunk) {
  return chunk.split('.').at(-1);
}

/** The minifier leaves a script's own variables alone, and esbuild gives those that hold its imports long names. */
function shortenImports(script) {
  const names = Array.from(script.matchAll(/\b(import_\w+) = (?:__toESM\()?require\(/g), ([, name]) => name);
  return script.replace(/\bimport_\w+/g, (name) => (names.includes(name) ? `$i${names.indexOf(name)}` : name));
}

class Linker {
  constructor(chunks, homes, core) {
    Object.assign(this, { chunks, homes, core });
  }

  /**
   * The source of a chunk's factory. The `require` inside it chooses among stubs, in which every path is a
   * literal that bundlers can follow. `folder` has the other chunks, and `openPackage` gives a package's stub.
   */
  async factory(name, folder, openPackage = requirePackage) {
    const { script, required } = await this.toCommonJs(name);
    const chunk = (other) =>
      other === this.core ? `'${keyOf(other)}'` : `'${keyOf(other)}', () => require('${folder}/${other}.cjs')`;
    const stub = (id) => {
      if (this.chunks.has(id)) return `$loader.load(${chunk(id)})`;
      if (!id.startsWith(LAZY)) return openPackage(id);
      const boundary = id.slice(LAZY.length);
      return `$loader.defer('${prefixOf(boundary)}', ${chunk(this.homes.get(boundary))})`;
    };
    const stubs = required.map((id, i) => `case'${i}':return ${stub(id)}\n`).join('');
    // In a script, esbuild shortens only local names. Functions, classes and methods keep theirs for stack traces.
    const { code } = await transform(shortenImports(script), { minify: true, lineLimit: 160, target: BUNDLING.target });
    // The parentheses tell V8 to compile a function at once, instead of parsing it twice.
    const body = `(function (require) {\nvar $exports;\n${code}return $exports;\n})`;
    return `(function ($loader) {\nreturn ${body}((function (id) {\nswitch (id) {\n${stubs}}\n}));\n})`;
  }

  /** The lines of an entry point that imports its packages, for those that cannot be required. */
  async esModule(name, main) {
    const packages = [];
    const factory = await this.factory(
      name,
      './chunks',
      (id) => `({ __esModule: true, ...$${packages.push(id) - 1} })`,
    );
    return [
      "import { createRequire } from 'node:module';",
      `import main from './${main}';`,
      ...packages.map((id, i) => `import * as $${i} from '${id}';`),
      'const require = createRequire(import.meta.url);',
      ...reexports(this.chunks.get(name), `${factory}(main[${LOADER_KEY}])`),
    ];
  }

  /** A script that sets `$exports`. It requires each chunk, boundary and package by its index in `required`. */
  async toCommonJs(name) {
    const names = this.chunks.get(name).exports.map((each) => JSON.stringify(each));
    const entry = [
      `import { ${names.map((key, i) => `${key} as _${i}`)} } from './${name}.js';`,
      // Without a prototype, V8 makes the object a dictionary, and needs no hidden class for each name.
      `$exports = { __proto__: null, ${names.map((key, i) => `${key}: _${i}`)} };`,
    ];
    const required = new Set();
    const setup = (bundler) => {
      bundler.onResolve({ filter: /./ }, ({ path }) => {
        if (path.startsWith('./')) return { path: basename(path, '.js'), namespace: 'chunk' };
        required.add(path);
        return { path: String([...required].indexOf(path)), external: true };
      });
      bundler.onLoad({ filter: /./, namespace: 'chunk' }, ({ path }) => ({
        contents: path === name ? this.chunks.get(name).code : this.copies(path),
      }));
    };
    const { outputFiles } = await build({
      ...(await withPage(BUNDLING)),
      format: 'cjs',
      stdin: { contents: entry.join('\n') },
      write: false,
      plugins: [{ name: 'chunks', setup }],
    });
    return { script: outputFiles[0].text, required: [...required] };
  }

  /** What one chunk takes from another is copied into a variable, so a call costs what it would in one bundle. */
  copies(name) {
    const copy = (each) => `export const ${each} = /* @__PURE__ */ (() => $chunk.${each})();`;
    return [`const $chunk = require('${name}');`, ...this.chunks.get(name).exports.map(copy)].join('\n');
  }
}
