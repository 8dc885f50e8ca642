// Builds dist/: the command, the library with an ES module in front of it, and type declarations.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';

// minifySyntax inlines constants, which V8 would otherwise load from a variable in every hot loop.
const BUNDLING = { bundle: true, platform: 'node', target: 'node20', packages: 'external', minifySyntax: true };

const require = createRequire(import.meta.url);

rmSync('dist', { recursive: true, force: true });
await build({ ...BUNDLING, format: 'cjs', entryPoints: ['src/index.ts'], outfile: 'dist/index.cjs' });
// One file, read once: a server that runs for months must be able to save after its package was upgraded or removed.
await build({
  ...BUNDLING,
  format: 'cjs',
  entryPoints: ['src/cli/main.ts'],
  outfile: 'dist/cli.cjs',
  banner: { js: '#!/usr/bin/env node' },
});

const names = Object.keys(require('../dist/index.cjs')).join(', ');
writeFileSync('dist/index.mjs', `import resplica from './index.cjs';\n\nexport const { ${names} } = resplica;\n`);

if (!process.argv.includes('--no-types')) {
  const manifest = require.resolve('typescript/package.json');
  const tsc = join(dirname(manifest), JSON.parse(readFileSync(manifest, 'utf8')).bin.tsc);
  const flags = [
    '--noEmit',
    'false',
    '--declaration',
    '--emitDeclarationOnly',
    '--stripInternal',
    '--outDir',
    'dist/types',
  ];
  execFileSync(process.execPath, [tsc, ...flags], { stdio: 'inherit' });
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n');
  writeFileSync('dist/index.d.mts', "export * from './types/index.js';\n");
}
