// Builds what runs in a browser: `resplica/browser`, and the playground.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';
import { noticesOf } from './notices.mjs';
import { BUNDLING } from './split.mjs';

const PLATFORM = resolve('src/platform');
const PLAYGROUND = 'src/inspector/playground';

/** Puts each file of src/platform/browser in the place of its namesake. Any import from Node then fails the build. */
const BROWSER_PLATFORM = {
  name: 'browser-platform',
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) => {
      const form = join(PLATFORM, 'browser', basename(path));
      return dirname(join(resolveDir, path)) === PLATFORM && existsSync(form) ? { path: form } : undefined;
    });
    // It needs Node, and is loaded only once a socket to another server is open.
    bundler.onResolve({ filter: /^redis-parser$/ }, ({ path }) => ({ path, namespace: 'unused' }));
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'browser',
    target: 'es2023',
    minify: true,
    // noticesOf gives them in full.
    legalComments: 'none',
    loader: { '.css': 'text' },
    inject: [join(PLATFORM, 'browser/buffer.ts')],
    plugins: [BROWSER_PLATFORM],
    write: false,
    metafile: true,
    ...options,
    define: { ...BUNDLING.define, ...options.define },
  });
  return { code: outputFiles[0].text, metafile };
}

/** The text of an ES module that imports nothing. */
export async function buildBrowserModule(entry = 'src/browser.ts') {
  const { code, metafile } = await bundle(entry, { format: 'esm' });
  return noticesOf(metafile) + code;
}

/** The text of the page. A page opened from disk can start a worker only from a blob, so it carries the worker's source. */
export async function buildPlayground() {
  const worker = await bundle(`${PLAYGROUND}/worker.ts`, { format: 'iife' });
  const define = { WORKER_SOURCE: JSON.stringify(worker.code) };
  const page = await bundle(`${PLAYGROUND}/main.tsx`, { format: 'iife', define });
  // An HTML parser turns CRLF into LF before the browser checks the hash.
  const script = noticesOf(worker.metafile, page.metafile).replaceAll('\r', '') + page.code;
  const parts = { SCRIPT: script, HASH: createHash('sha256').update(script).digest('base64') };
  return readFileSync(`${PLAYGROUND}/playground.html`, 'utf8').replace(/\b(SCRIPT|HASH)\b/g, (name) => parts[name]);
}
