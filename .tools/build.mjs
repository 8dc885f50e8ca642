// Builds dist/: the library's entry points, the programs that are one file each, and type declarations.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { buildBrowserModule, buildPlayground } from './browser.mjs';
import { buildLibrary } from './library.mjs';
import { withPage } from './page.mjs';
import { BUNDLING } from './split.mjs';

/**
 * The entry points that share one core, by their file in dist/. The first holds the core. A `.cjs` entry gets an ES
 * module in front of it; an `.mjs` entry is for what imports a package that cannot be required.
 */
const ENTRIES = {
  'index.cjs': 'src/index.ts',
  'thread.cjs': 'src/thread.ts',
  'runners.cjs': 'src/runners.ts',
};

/** These await their server as they load, which no chunk can do. The rest of their code is in the entry `runners`. */
const AWAITING = {
  format: 'esm',
  plugins: [
    {
      name: 'runners',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^\.\/runners\.ts$/ }, () => ({ path: './runners.mjs', external: true })),
    },
  ],
};

/** Bundles that stand alone, with the esbuild options that each needs. */
const PROGRAMS = {
  // One file, read once: a server that runs for months must be able to save after its package was upgraded or removed.
  'cli.cjs': { entryPoints: ['src/cli/main.ts'], format: 'cjs', banner: { js: '#!/usr/bin/env node' } },
  'vitest.mjs': { entryPoints: ['src/vitest.ts'], ...AWAITING },
  'node-test.mjs': { entryPoints: ['src/node-test.ts'], ...AWAITING },
  'jest-preset.cjs': { entryPoints: ['src/jest-preset.ts'], format: 'cjs' },
  // Jest evaluates these two again for each test file, so they have none of the core.
  'current.cjs': { entryPoints: ['src/current.ts'], format: 'cjs' },
  // As with ioredis itself, `require` gives the class.
  'ioredis.cjs': { entryPoints: ['src/ioredis.ts'], format: 'cjs', footer: { js: 'module.exports = Redis;' } },
};

/** The ES module in front of resplica/ioredis, and its declarations. */
const ioredisFrom = (path) => `export * from '${path}';\nexport { Redis as default } from '${path}';\n`;

/** Each entry gets `NAME.d.mts` for `import`. For `require`, its declarations are those in dist/types. */
function declareTypes() {
  const manifest = createRequire(import.meta.url).resolve('typescript/package.json');
  const tsc = join(dirname(manifest), JSON.parse(readFileSync(manifest, 'utf8')).bin.tsc);
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--stripInternal'];
  execFileSync(process.execPath, [tsc, ...flags, '--outDir', 'dist/types'], { stdio: 'inherit' });
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
  for (const [file, source] of Object.entries({ ...ENTRIES, 'browser.mjs': 'src/browser.ts' })) {
    const declarations = `./types/${source.slice('src/'.length, -'.ts'.length)}.js`;
    writeFileSync(`dist/${file.slice(0, -'.cjs'.length)}.d.mts`, `export * from '${declarations}';\n`);
  }
  writeFileSync('dist/ioredis.d.mts', ioredisFrom('./types/ioredis.js'));
}

rmSync('dist', { recursive: true, force: true });
await buildLibrary('dist', ENTRIES);
for (const [file, options] of Object.entries(PROGRAMS))
  await build({ ...(await withPage(BUNDLING)), outfile: `dist/${file}`, ...options });
writeFileSync('dist/browser.mjs', await buildBrowserModule());
writeFileSync('dist/playground.html', await buildPlayground());
writeFileSync('dist/ioredis.mjs', ioredisFrom('./ioredis.cjs'));
if (!process.argv.includes('--no-types')) declareTypes();
